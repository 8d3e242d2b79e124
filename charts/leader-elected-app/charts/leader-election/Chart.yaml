apiVersion: v2
name: leader-election
description: Gives your own chart what an application with the leader election starter needs.
type: library
version: 0.4.0

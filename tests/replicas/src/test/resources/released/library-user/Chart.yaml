apiVersion: v2
name: library-user
description: Calls every include that the library chart of 0.2.0 documents. The library is copied into charts/.
version: 1.0.0

package io.leaderelection.sample.controller;

import java.util.function.Consumer;

import io.fabric8.kubernetes.client.informers.ResourceEventHandler;

record OnChange<T>(Consumer<T> action) implements ResourceEventHandler<T> {

	@Override
	public void onAdd(T object) {
		this.action.accept(object);
	}

	@Override
	public void onUpdate(T before, T object) {
		this.action.accept(object);
	}

	@Override
	public void onDelete(T object, boolean stateUnknown) {
		this.action.accept(object);
	}

}

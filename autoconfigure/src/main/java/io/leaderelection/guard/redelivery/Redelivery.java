package io.leaderelection.guard.redelivery;

/**
 * What one library would do with a refused message, undone.
 */
interface Redelivery {

	/**
	 * Prepares a component that has not started.
	 * @return whether it is a container of this library's
	 */
	boolean keepRefused(Object component);

}

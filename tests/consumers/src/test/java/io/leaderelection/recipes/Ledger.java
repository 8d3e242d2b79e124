package io.leaderelection.recipes;

interface Ledger {

	void apply(String payment);

}

package io.leaderelection.recipes;

interface SearchIndex {

	void add(String document);

}

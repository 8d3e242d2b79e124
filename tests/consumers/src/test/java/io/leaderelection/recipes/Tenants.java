package io.leaderelection.recipes;

import java.util.List;

interface Tenants {

	List<String> all();

	void sync(String tenant, long fencingToken);

}

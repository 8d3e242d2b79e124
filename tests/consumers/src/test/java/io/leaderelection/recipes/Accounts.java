package io.leaderelection.recipes;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;

interface Accounts {

	List<Account> active();

	/** Does nothing if the tenant has an invoice for that due time. */
	void invoiceOnce(String tenant, Instant due);

	record Account(String tenant, String cron, ZoneId zone) {
	}

}

package io.leaderelection.recipes;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

import io.leaderelection.KeyedJob;
import io.leaderelection.Schedule;
import io.leaderelection.Term;
import io.leaderelection.recipes.Accounts.Account;

import org.springframework.stereotype.Component;

@Component("billing")
class TenantBilling implements KeyedJob {

	private final Accounts accounts;

	TenantBilling(Accounts accounts) {
		this.accounts = accounts;
	}

	@Override
	public Map<String, Schedule> schedules() {
		Map<String, Schedule> schedules = new HashMap<>();
		for (Account account : this.accounts.active()) {
			Schedule schedule = Schedule.cron(account.cron(), account.zone()).catchUpEach();
			schedules.put(account.tenant(), schedule.retries(5, Duration.ofMinutes(1)));
		}
		return schedules;
	}

	@Override
	public void run(String tenant, Instant due, Term term) {
		this.accounts.invoiceOnce(tenant, due);
	}

}

package io.leaderelection.recipes;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.Term;

import org.springframework.stereotype.Component;

@Component
class NightlyInvoices {

	private final Invoices invoices;

	NightlyInvoices(Invoices invoices) {
		this.invoices = invoices;
	}

	@LeaderScheduled(cron = "${invoices.cron:0 30 2 * * *}", zone = "UTC", catchUp = "each", retries = "30")
	void create(Instant due, Term term) {
		LocalDate day = LocalDate.ofInstant(due, ZoneOffset.UTC);
		for (String customer : this.invoices.customersNotInvoiced(day)) {
			if (!term.shouldContinue()) {
				return; // the next leader does the rest
			}
			this.invoices.create(customer, day);
		}
	}

}

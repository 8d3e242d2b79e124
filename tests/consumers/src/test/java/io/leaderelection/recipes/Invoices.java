package io.leaderelection.recipes;

import java.time.LocalDate;
import java.util.List;

interface Invoices {

	List<String> customersNotInvoiced(LocalDate day);

	void create(String customer, LocalDate day);

}

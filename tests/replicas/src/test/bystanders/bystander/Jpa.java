package bystander;

import java.util.stream.Stream;

import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonNaming;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/**
 * Reads an old row's JSON column, and writes a new one.
 */
@Component
class Jpa implements Bystander.Witness {

	private final EntityManager entities;

	private final JdbcTemplate jdbc;

	Jpa(EntityManager entities, JdbcTemplate jdbc) {
		this.entities = entities;
		this.jdbc = jdbc;
	}

	@Override
	@Transactional
	public Stream<String> facts() {
		this.jdbc.update("insert into customer (id, address) values (1, JSON '{\"post_code\": \"N1\"}')");
		Customer added = new Customer();
		added.id = 2;
		added.address = this.entities.find(Customer.class, 1).address;
		this.entities.persist(added);
		this.entities.flush();
		return Stream.of("old row " + added.address.postCode(),
				"new row " + this.jdbc.queryForObject("select address from customer where id = 2", String.class));
	}

	@Entity(name = "customer")
	static class Customer {

		@Id
		int id;

		@JdbcTypeCode(SqlTypes.JSON)
		Address address;

	}

	@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
	record Address(String postCode) {
	}

}

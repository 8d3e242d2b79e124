package io.leaderelection.recipes;

import java.util.Optional;

import io.leaderelection.LeaderTask;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;

@Configuration
class OutboxRelay {

	@Bean
	LeaderTask relay(TransactionTemplate transaction, JdbcClient db, Broker broker) {
		return LeaderTask.restarting((term) -> {
			while (term.shouldContinue()) {
				boolean sent = transaction.execute((status) -> sendOldest(db, broker, term.fencingToken()));
				if (!sent) {
					Thread.sleep(500);
				}
			}
		});
	}

	private boolean sendOldest(JdbcClient db, Broker broker, long token) {
		if (db.sql("UPDATE outbox_fence SET token = ? WHERE token <= ?").params(token, token).update() == 0) {
			throw new IllegalStateException("A later leader has taken over from token " + token);
		}
		Optional<String> payload = db
			.sql("DELETE FROM outbox WHERE id = (SELECT min(id) FROM outbox) RETURNING payload")
			.query(String.class)
			.optional();
		payload.ifPresent(broker::send); // if this throws, the row comes back
		return payload.isPresent();
	}

}

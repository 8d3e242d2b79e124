package io.leaderelection.brokers;

import io.leaderelection.Leadership;
import io.leaderelection.Shards;
import org.aopalliance.intercept.MethodInterceptor;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContext;

/**
 * What the applications under test have in common.
 */
@EnableAutoConfiguration
abstract class Application {

	static final String KEY = "tenant";

	@Autowired
	private ApplicationContext context;

	@Value("${leader-election.identity}")
	private String replica;

	@Value("${leader-election.shards:0}")
	private int shards;

	void handle(String message) {
		Leadership leadership = (this.shards > 0) ? this.context.getBean(Shards.class).leadershipOf(KEY)
				: this.context.getBean(Leadership.class);
		this.context.getBean(Journal.class).handle(this.replica, message, leadership.termOfCall());
	}

	static MethodInterceptor ownAdvice(Journal journal) {
		return (call) -> {
			journal.ownHookCalls.incrementAndGet();
			return call.proceed();
		};
	}

}

package bystander;

import java.util.stream.Stream;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionEvaluationReport;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * An application that knows nothing of the starter, and prints facts about itself. The
 * files here are written for Boot 4, and each application is compiled from some of them.
 */
@SpringBootApplication
public class Bystander {

	public static void main(String[] args) {
		ConfigurableApplicationContext context = SpringApplication.run(Bystander.class, args);
		for (String name : context.getBeanDefinitionNames()) {
			Object bean = context.getBeanFactory().getSingleton(name);
			print("bean " + name + " is " + ((bean != null) ? typeOf(bean) : "not made") + ", from "
					+ context.getBeanFactory().getBeanDefinition(name).getFactoryBeanName());
		}
		ConditionEvaluationReport.get(context.getBeanFactory())
			.getConditionAndOutcomesBySource()
			.forEach((source, outcomes) -> print("condition " + source + " " + outcomes.isFullMatch()));
		context.getEnvironment().getPropertySources().forEach((source) -> print("properties " + source.getName()));
		System.getProperties().keySet().forEach((name) -> print("system property " + name));
		try {
			context.getBeanProvider(Witness.class).stream().flatMap(Witness::facts).forEach(Bystander::print);
		}
		catch (RuntimeException ex) {
			print("failed with " + ex);
		}
		System.out.println("That is all");
	}

	/** Without the numbers that the JVM gives to lambdas and proxies. */
	static String typeOf(Object object) {
		return object.getClass().getName().replaceAll("(Lambda|[pP]roxy)[$/0-9].*", "$1");
	}

	private static void print(String fact) {
		System.out.println("FACT " + fact);
	}

	/** Knows more facts. */
	interface Witness {

		Stream<String> facts();

	}

}

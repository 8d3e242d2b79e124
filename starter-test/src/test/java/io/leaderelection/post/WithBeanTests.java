package io.leaderelection.post;

import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;

import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import io.leaderelection.post.Post.Courier;
import io.leaderelection.test.TestCluster;
import io.leaderelection.test.TestReplica;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

class WithBeanTests {

	private final Courier courier = mock();

	private static TestCluster of(Class<?>... sources) {
		return TestCluster.of(sources).withProperties("spring.main.web-application-type=none");
	}

	private static void inReplica(TestCluster cluster, Consumer<TestReplica> check) {
		try (cluster) {
			check.accept(cluster.add());
		}
	}

	@Test
	void allReplicasUseTheMockOfAScannedBean() {
		try (TestCluster cluster = of(Post.class).withBean("courier", this.courier)
			.startingAt(Post.NOON.minusSeconds(600))
			.start(2)) {
			cluster.leader().crash();
			cluster.advanceTo(Post.NOON.plusSeconds(1));
			verify(this.courier).send("letter");
		}
	}

	@Test
	void aTypeReplacesAScannedBeanAnAutoConfiguredOneAndAJob() {
		ThreadPoolTaskExecutor executor = mock();
		try (TestCluster cluster = of(Post.class).withBean(Courier.class, this.courier)
			.withBean(ThreadPoolTaskExecutor.class, executor)
			.withBean(Post.Round.class, mock())
			.start(1)) {
			cluster.advance(Duration.ofSeconds(1));
			verify(this.courier).send("open");
			assertThat(cluster.leader().context().getBean("applicationTaskExecutor")).isSameAs(executor);
		}
	}

	@ParameterizedTest
	@ValueSource(classes = { Plain.class, Factory.class, Repository.class, Scoped.class, None.class })
	void aTypeIsReplacedHoweverItIsDefined(Class<?> source) {
		inReplica(of(Election.class, source, Desk.class).withBean(Courier.class, this.courier),
				(replica) -> assertThat(replica.bean(Desk.class).courier()).isSameAs(this.courier));
	}

	@ParameterizedTest
	@ValueSource(classes = { Plain.class, Factory.class, Repository.class, Hidden.class, Default.class })
	void soIsAName(Class<?> source) {
		inReplica(of(Election.class, source, Desk.class).withBean("van", this.courier),
				(replica) -> assertThat(replica.bean(Desk.class).courier()).isSameAs(this.courier));
	}

	@Test
	void theReplacementsKeepPrimacyAndQualifiers() {
		Courier abroad = mock();
		inReplica(of(Election.class, Several.class, Desk.class).withBean(Courier.class, this.courier)
			.withBean("abroad", abroad), (replica) -> {
				assertThat(replica.bean(Desk.class).courier()).isSameAs(this.courier);
				assertThat(replica.bean(Several.class).abroad.getObject()).isSameAs(abroad);
				assertThat(replica.context().getBeansOfType(Courier.class)).containsOnlyKeys("van", "plane");
			});
	}

	@Test
	void aFallbackIsPassedOverAndAnAliasIsFollowed() {
		Courier spare = mock();
		inReplica(
				of(Election.class, Plain.class, Spare.class).withBean(Courier.class, this.courier)
					.withBean("cycle", spare),
				(replica) -> assertThat(replica.context().getBeansOfType(Courier.class))
					.isEqualTo(Map.of("van", this.courier, "bike", spare)));
	}

	@Test
	void anAmbiguousTypeIsRefused() {
		assertThatIllegalStateException()
			.isThrownBy(
					() -> of(Election.class, Plain.class, Post.RealCourier.class).withBean(Courier.class, this.courier)
						.start(1))
			.withMessageContainingAll("cannot choose", "van", "courier");
	}

	@Test
	void soIsATypeThatItsBeanDoesNotDeclare() {
		assertThatIllegalStateException()
			.isThrownBy(() -> of(Election.class, Hidden.class).withBean(Courier.class, this.courier).start(1))
			.withMessageContaining("has not replaced [van]");
	}

	@ImportAutoConfiguration(LeaderElectionAutoConfiguration.class)
	static class Election {

	}

	record Desk(Courier courier) {
	}

	static class None {

	}

	static class Plain {

		@Bean
		Courier van() {
			throw new IllegalStateException("The real one was made");
		}

	}

	static class Default {

		@Bean
		@Primary
		@ConditionalOnMissingBean
		Courier usual() {
			return new Post.RealCourier();
		}

	}

	static class Hidden {

		@Bean
		Object van() {
			return new Post.RealCourier();
		}

	}

	static class Scoped {

		@Bean
		@Scope(scopeName = "prototype", proxyMode = ScopedProxyMode.INTERFACES)
		Courier van() {
			return new Post.RealCourier();
		}

	}

	static class Factory {

		@Bean
		FactoryBean<Courier> van() {
			return new Maker<>();
		}

	}

	@Import(Repository.Registrar.class)
	static class Repository {

		/**
		 * Defines a bean whose type is only an attribute, as for a mapper or a client.
		 */
		static class Registrar implements ImportBeanDefinitionRegistrar {

			@Override
			public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
				RootBeanDefinition definition = new RootBeanDefinition(Maker.class);
				definition.setAttribute(FactoryBean.OBJECT_TYPE_ATTRIBUTE, Courier.class);
				registry.registerBeanDefinition("van", definition);
			}

		}

	}

	static class Maker<T> implements FactoryBean<T> {

		@Override
		public T getObject() {
			throw new IllegalStateException("The real one was made");
		}

		@Override
		public Class<?> getObjectType() {
			return Courier.class;
		}

	}

	static class Several {

		@Autowired
		@Qualifier("abroad")
		ObjectProvider<Courier> abroad;

		@Bean
		@Primary
		Courier van() {
			return new Post.RealCourier();
		}

		@Bean
		@Qualifier("abroad")
		Courier plane() {
			return new Post.RealCourier();
		}

	}

	static class Spare {

		@Bean({ "bike", "cycle" })
		@Fallback
		Courier bike() {
			return new Post.RealCourier();
		}

	}

}

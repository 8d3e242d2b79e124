package io.leaderelection.autoconfigure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;

import io.leaderelection.LeaderOnly;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.config.LeaderElectionFailureAnalyzer;
import io.leaderelection.guard.BaseJobs;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.SmartFactoryBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.MergedBeanDefinitionPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.OverridingClassLoader;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.annotation.Order;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.config.ScheduledTaskHolder;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * The ways in which Spring hands out or calls a bean. Each is guarded, or refused.
 */
class GuardPathTests {

	private static final List<String> CALLS = new CopyOnWriteArrayList<>();

	private static final long DAY = 86_400_000;

	private final ApplicationContextRunner runner = Contexts.off()
		.withConfiguration(AutoConfigurations.of(AopAutoConfiguration.class))
		.withUserConfiguration(Scheduling.class);

	@BeforeEach
	void forgetCalls() {
		CALLS.clear();
	}

	@ParameterizedTest
	@ValueSource(classes = { SelfInjected.class, Cycle.class })
	void aBeanInACycleIsGuardedForEveryCaller(Class<?> shape) {
		this.runner.withAllowCircularReferences(true)
			.withUserConfiguration(shape, ListenerRegistrar.class)
			.run((context) -> assertGuarded(context, () -> {
				runSchedules(context);
				context.publishEvent(new Ping());
				context.getBean(ListenerRegistrar.class).endpoints.forEach(Job::run);
				context.getBean(Job.class).run();
			}, "run", "run", "run", "annotated listener", "listener"));
	}

	@Test
	void alsoForAPostProcessorThatComesEarly() {
		this.runner.withAllowCircularReferences(true)
			.withUserConfiguration(SelfInjected.class, EarlyRegistrar.class)
			.run((context) -> assertGuarded(context, context.getBean(EarlyRegistrar.class).job::run, "run"));
	}

	@ParameterizedTest
	@ValueSource(classes = { Product.class, ScopedJob.class, LazyJob.class, PrototypeJob.class })
	void aBeanMadeOnDemandIsGuarded(Class<?> shape) {
		this.runner.withUserConfiguration(shape)
			.run((context) -> assertGuarded(context, () -> context.getBean("job", Task.class).run(), "run"));
	}

	@Test
	void oneThatSpringDoesNotProxyIsNeverHandedOut() {
		this.runner.withBean("job", Interceptor.class, Interceptor::new, (bean) -> bean.setScope("prototype"))
			.run((context) -> assertRefused(catchThrowable(() -> context.getBean("job")), "does not proxy it",
					"ordinary bean"));
	}

	@Test
	void anInnerBeanIsGuarded() {
		RootBeanDefinition holder = new RootBeanDefinition(Holder.class);
		holder.getConstructorArgumentValues().addGenericArgumentValue(new RootBeanDefinition(Task.class));
		this.runner
			.withInitializer(
					(context) -> ((GenericApplicationContext) context).registerBeanDefinition("holder", holder))
			.run((context) -> assertGuarded(context, context.getBean(Holder.class).task()::run, "run"));
	}

	@Test
	void aRegisteredSingletonIsGuarded() {
		registering(new NotInItsInterface())
			.run((context) -> assertGuarded(context, context.getBean(Task.class)::run, "run"));
	}

	@Test
	void oneThatNoProxyCouldGuardStopsStartup() {
		registering(new LazyAndFinal())
			.run((context) -> assertRefused(context.getStartupFailure(), "it is final", "override"));
	}

	private ApplicationContextRunner registering(Object singleton) {
		return this.runner.withInitializer((context) -> context.getBeanFactory().registerSingleton("job", singleton));
	}

	@Test
	void anAsynchronousMulticasterDoesNotDeferTheLastCheck() {
		SimpleApplicationEventMulticaster multicaster = new SimpleApplicationEventMulticaster();
		multicaster.setTaskExecutor((task) -> {
		});
		this.runner.withBean("applicationEventMulticaster", SimpleApplicationEventMulticaster.class, () -> multicaster)
			.withInitializer((context) -> context.getBeanFactory()
				.registerSingleton("component", new OnStart(() -> new RegisteredLate(context.getBeanFactory()))))
			.run((context) -> assertRefused(context.getStartupFailure(), "without a proxy", "registerBean()"));
	}

	@Test
	void aLaterPostProcessorMayWrapTheProxy() {
		replacing((proxy) -> new Task() {
			@Override
			public void run() {
				proxy.run();
			}
		}).run((context) -> assertGuarded(context, context.getBean(Task.class)::run, "run"));
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void butNotTakeTheBeanOutOfIt(boolean intoItsOwnProxy) {
		replacing((proxy) -> {
			Object bare = AopProxyUtils.getSingletonTarget(proxy);
			return intoItsOwnProxy ? new ProxyFactory(bare).getProxy() : bare;
		}).run((context) -> assertRefused(context.getStartupFailure(), "without a proxy", "@Bean"));
	}

	private ApplicationContextRunner replacing(Function<Task, Object> replacement) {
		return this.runner.withBean(Task.class).withBean(BeanPostProcessor.class, () -> new BeanPostProcessor() {
			@Override
			public Object postProcessAfterInitialization(Object bean, String name) {
				return (bean instanceof Task proxy) ? replacement.apply(proxy) : bean;
			}
		});
	}

	@Test
	void anUnguardedSingletonIsRefusedBeforeComponentsStartOrElseRightAfter() {
		this.runner.withBean(RegisteredLate.class)
			.withBean(OnStart.class, () -> new OnStart(() -> CALLS.add("started")))
			.run((context) -> assertRefused(context.getStartupFailure(), "without a proxy", "registerBean()"));
		assertThat(CALLS).isEmpty();
		this.runner
			.withInitializer((context) -> context.getBeanFactory()
				.registerSingleton("component", new OnStart(() -> new RegisteredLate(context.getBeanFactory()))))
			.run((context) -> assertRefused(context.getStartupFailure(), "without a proxy", "registerBean()"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "spring.aop.auto=false", "spring.aop.proxy-target-class=false" })
	void aScheduledMethodThatNoInterfaceDeclaresIsGuarded(String interfaceProxies) {
		this.runner.withPropertyValues(interfaceProxies)
			.withBean(NotInItsInterface.class)
			.run((context) -> assertGuarded(context, () -> runSchedules(context), "run"));
	}

	@Test
	void oneThatAnInterfaceDeclaresKeepsItsInterfaceProxy() {
		this.runner.withPropertyValues("spring.aop.proxy-target-class=false")
			.withBean(InItsInterface.class)
			.run((context) -> {
				assertThat(context.getBean(Runnable.class)).isNotInstanceOf(Task.class);
				assertGuarded(context, context.getBean(Runnable.class), "run");
			});
	}

	@Test
	void aLambdaIsGuardedByItsInterface() {
		this.runner.withBean(Contract.class, () -> () -> CALLS.add("run"))
			.run((context) -> assertGuarded(context, context.getBean(Contract.class)::run, "run"));
	}

	@Test
	void aConfigurerMayScheduleAnotherBeanOrItsOwnProxy() {
		this.runner.withAllowCircularReferences(true)
			.withBean(SchedulesItsProxy.class)
			.run((context) -> assertGuarded(context, () -> runSchedules(context), "run", "run"));
	}

	@Test
	void aChildApplicationIsGuardedByItsParent() {
		this.runner.run((parent) -> {
			try (ConfigurableApplicationContext child = new SpringApplicationBuilder(Job.class, Scheduling.class)
				.web(WebApplicationType.NONE)
				.parent(parent.getSourceApplicationContext())
				.run()) {
				assertGuarded(parent, () -> runSchedules(child), "run");
			}
		});
	}

	@Test
	void aGuardedClassMayExtendALibraryClassAndHaveAnInitMethod() {
		this.runner.withBean("job", OnLibrary.class, OnLibrary::new, (bean) -> bean.setInitMethodName("run"))
			.run((context) -> {
				assertThat(CALLS).containsExactly("run");
				assertGuarded(context, context.getBean(OnLibrary.class)::run, "run");
			});
	}

	@Test
	void mocksAndSpiesOfGuardedBeansAreAccepted() throws Exception {
		WithDoubles test = new WithDoubles();
		TestContextManager manager = new TestContextManager(WithDoubles.class);
		manager.prepareTestInstance(test);
		try {
			assertThat(Mockito.mockingDetails(test.mock).isMock()).isTrue();
			assertGuarded(manager.getTestContext().getApplicationContext(), test.spy::run, "run");
		}
		finally {
			manager.getTestContext().markApplicationContextDirty(null);
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			InheritsPackagePrivate | package-private           | public or protected
			ForOrderedProcessor    | before Spring can proxy   | ObjectProvider
			ForFactoryProcessor    | before Spring can proxy   | ObjectProvider
			Interceptor            | does not proxy it         | ordinary bean
			WrappedFirst           | does not proxy it         | ordinary bean
			FactoryInCycle         | dependency cycle          | Break the cycle
			RegisteredLate         | without a proxy           | registerBean()
			InitMethod             | init method               | LeaderTask
			DestroyMethod          | destroy method            | destroyMethod
			InferredDestroyMethod  | destroy method            | destroyMethod
			InferredShutdown       | destroy method            | destroyMethod
			Injected               | lifecycle callbacks       | LeaderTask
			SchedulesThis          | reaches it on 'this'      | another bean
			SchedulesALambda       | reaches it on 'this'      | another bean
			FinalProduct           | it is final               | override
			LazyAndFinal           | it is final               | override
			""")
	void whatCannotBeGuardedStopsStartupBeforeAnythingRuns(String shape, String reason, String remedy)
			throws Exception {
		this.runner.withAllowCircularReferences(true)
			.withUserConfiguration(Class.forName(getClass().getName() + "$" + shape), StartsAtOnce.class)
			.run((context) -> assertRefused(context.getStartupFailure(), reason, remedy));
		assertThat(CALLS).isEmpty();
	}

	@Test
	void aPackagePrivateMethodFromAnotherClassLoaderStopsStartup() throws Exception {
		ClassLoader restart = new OverridingClassLoader(getClass().getClassLoader()) {

			@Override
			protected boolean isEligibleForOverriding(String name) {
				return name.endsWith("$Reloaded");
			}

		};
		this.runner.withClassLoader(restart)
			.withBean("job", restart.loadClass(BaseJobs.Reloaded.class.getName()))
			.run((context) -> assertRefused(context.getStartupFailure(), "class loader", "public or protected"));
	}

	@ParameterizedTest
	@ValueSource(classes = { Task.class, LazyJob.class })
	void aGuardedBeanInAParentWithoutTheStarterStopsStartup(Class<?> shape) {
		try (GenericApplicationContext parent = new AnnotationConfigApplicationContext(shape)) {
			this.runner.withParent(parent)
				.run((context) -> assertRefused(context.getStartupFailure(), "parent or child", "has the election"));
		}
	}

	@Test
	void aGuardedBeanInAHandMadeChildStopsItsStartup() {
		this.runner.run((parent) -> {
			try (AnnotationConfigApplicationContext child = new AnnotationConfigApplicationContext()) {
				child.setParent(parent);
				child.register(Task.class);
				assertRefused(catchThrowable(child::refresh), "parent or child", "has the election");
			}
		});
	}

	@Test
	void butSuchAChildMayHoldItsParentsProxy() {
		this.runner.withBean(Task.class).run((parent) -> {
			try (GenericApplicationContext child = new GenericApplicationContext(parent)) {
				child.getBeanFactory().registerSingleton("shared", parent.getBean(Task.class));
				child.refresh();
				assertGuarded(parent, child.getBean("shared", Task.class)::run, "run");
			}
		});
	}

	private static void assertGuarded(ApplicationContext context, Runnable calls, String... onTheLeader) {
		CALLS.clear();
		calls.run();
		assertThat(CALLS).as("on the leader").containsExactlyInAnyOrder(onTheLeader);
		context.getBean(TestLeadership.class).revoke();
		CALLS.clear();
		calls.run();
		assertThat(CALLS).as("on a follower").isEmpty();
	}

	private static void assertRefused(Throwable failure, String reason, String remedy) {
		assertThat(failure).as("the startup failure").isNotNull();
		FailureAnalysis analysis = new LeaderElectionFailureAnalyzer().analyze(failure);
		assertThat(analysis).as(failure::toString).isNotNull();
		assertThat(analysis.getDescription()).containsPattern("\\.(run|close|shutdown)\\(\\) of the bean '.+'")
			.contains(reason);
		assertThat(analysis.getAction()).contains(remedy);
	}

	private static void runSchedules(ApplicationContext context) {
		context.getBean(ScheduledTaskHolder.class)
			.getScheduledTasks()
			.forEach((task) -> task.getTask().getRunnable().run());
	}

	@EnableScheduling
	static class Scheduling {

	}

	static class StartsAtOnce {

		@EventListener(ContextRefreshedEvent.class)
		@Order(0)
		void started() {
			CALLS.add("started");
		}

	}

	record OnStart(Runnable action) implements SmartLifecycle {

		@Override
		public void start() {
			this.action.run();
		}

		@Override
		public void stop() {
		}

		@Override
		public boolean isRunning() {
			return false;
		}

	}

	static class Ping extends ApplicationEvent {

		Ping() {
			super("test");
		}

	}

	static class Task {

		@LeaderOnly
		public void run() {
			CALLS.add("run");
		}

	}

	static class Job extends Task implements ApplicationListener<Ping> {

		@Override
		@Scheduled(initialDelay = DAY, fixedDelay = DAY)
		public void run() {
			super.run();
		}

		@LeaderOnly
		@EventListener(Ping.class)
		void hear() {
			CALLS.add("annotated listener");
		}

		@LeaderOnly
		@Override
		public void onApplicationEvent(Ping event) {
			CALLS.add("listener");
		}

	}

	static class SelfInjected extends Job {

		@Autowired
		Job self;

	}

	@Import(Cycle.Partner.class)
	static class Cycle {

		@Bean
		static Job job() {
			return new Job() {

				@Autowired
				Partner partner;

			};
		}

		@Lazy
		static class Partner {

			@Autowired
			Job job;

		}

	}

	/** Keeps beans as the post-processors of JMS and Kafka listeners do. */
	static class ListenerRegistrar implements MergedBeanDefinitionPostProcessor, Ordered {

		final List<Job> endpoints = new ArrayList<>();

		@Override
		public void postProcessMergedBeanDefinition(RootBeanDefinition definition, Class<?> type, String name) {
		}

		@Override
		public Object postProcessAfterInitialization(Object bean, String name) {
			if (bean instanceof Job job) {
				this.endpoints.add(job);
			}
			return bean;
		}

		@Override
		public int getOrder() {
			return LOWEST_PRECEDENCE;
		}

	}

	static class EarlyRegistrar implements BeanPostProcessor, Ordered {

		Job job;

		@Override
		public Object postProcessAfterInitialization(Object bean, String name) {
			if (bean instanceof Job seen) {
				this.job = seen;
			}
			return bean;
		}

		@Override
		public int getOrder() {
			return -1;
		}

	}

	static class Product {

		@Bean
		FactoryBean<Task> job() {
			return new TaskFactory();
		}

	}

	static class TaskFactory implements FactoryBean<Task> {

		@Override
		public Task getObject() {
			return new Task();
		}

		@Override
		public Class<?> getObjectType() {
			return Task.class;
		}

	}

	@Import(Holder.class)
	static class FactoryInCycle extends TaskFactory {

		@Autowired
		Holder holder;

	}

	static class FinalProduct implements SmartFactoryBean<Object> {

		@Override
		public Object getObject() {
			return new LazyAndFinal();
		}

		@Override
		public Class<?> getObjectType() {
			return Object.class;
		}

		@Override
		public boolean isEagerInit() {
			return true;
		}

	}

	static class ScopedJob {

		@Bean
		@Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
		Task job() {
			return new Task();
		}

	}

	static class LazyJob {

		@Bean
		@Lazy
		Task job() {
			return new Task();
		}

	}

	static class PrototypeJob {

		@Bean
		@Scope("prototype")
		Task job() {
			return new Task();
		}

	}

	record Holder(Task task) {
	}

	interface Contract {

		@LeaderOnly
		void run();

	}

	static class InItsInterface extends Task implements Runnable {

	}

	static class NotInItsInterface extends Task implements Supplier<String> {

		@Override
		@Scheduled(initialDelay = DAY, fixedDelay = DAY)
		public void run() {
			super.run();
		}

		@Override
		public String get() {
			return "";
		}

	}

	@LeaderOnly
	static class OnLibrary extends BaseJobs.Library {

		void run() {
			CALLS.add("run");
		}

	}

	@ContextConfiguration(classes = WithDoubles.Beans.class)
	static class WithDoubles {

		@MockitoBean("mock")
		Task mock;

		@MockitoSpyBean("spy")
		Task spy;

		@ImportAutoConfiguration(LeaderElectionAutoConfiguration.class)
		static class Beans {

			@Bean
			Task mock() {
				return new Task();
			}

			@Bean
			Task spy() {
				return new Task();
			}

		}

	}

	static class InheritsPackagePrivate extends BaseJobs.PackagePrivateJob {

	}

	@Import(Task.class)
	static class ForOrderedProcessor implements BeanPostProcessor, Ordered {

		ForOrderedProcessor(Task task) {
		}

		@Override
		public int getOrder() {
			return 0;
		}

	}

	@Import(Task.class)
	static class ForFactoryProcessor {

		@Bean
		static BeanDefinitionRegistryPostProcessor processor(Task task) {
			return (registry) -> {
			};
		}

	}

	static class Interceptor extends Task implements MethodInterceptor {

		@Override
		public Object invoke(MethodInvocation invocation) throws Throwable {
			return invocation.proceed();
		}

	}

	@Import(Task.class)
	static class WrappedFirst implements BeanPostProcessor, PriorityOrdered {

		@Override
		public Object postProcessAfterInitialization(Object bean, String name) {
			return (bean instanceof Task task) ? (Runnable) task::run : bean;
		}

		@Override
		public int getOrder() {
			return 0;
		}

	}

	static class RegisteredLate {

		RegisteredLate(ConfigurableListableBeanFactory beans) {
			beans.registerSingleton("job", new Task());
		}

	}

	static class InitMethod {

		@Bean(initMethod = "run")
		Task job() {
			return new Task();
		}

	}

	static class DestroyMethod {

		@Bean(destroyMethod = "run")
		Task job() {
			return new Task();
		}

	}

	static class InferredDestroyMethod implements AutoCloseable {

		@LeaderOnly
		@Override
		public void close() {
			CALLS.add("close");
		}

	}

	static class InferredShutdown {

		@Bean
		static Pool pool() {
			return new Pool();
		}

	}

	static class Pool {

		@LeaderOnly
		public void shutdown() {
			CALLS.add("shutdown");
		}

	}

	static class Injected {

		@LeaderOnly
		@Autowired
		void run(ApplicationContext context) {
			CALLS.add("run");
		}

	}

	static class SchedulesThis extends Task implements SchedulingConfigurer {

		@Override
		public void configureTasks(ScheduledTaskRegistrar registrar) {
			registrar.addFixedDelayTask(this::run, Duration.ofMillis(1));
		}

	}

	static class SchedulesALambda extends Task implements SchedulingConfigurer {

		@Override
		public void configureTasks(ScheduledTaskRegistrar registrar) {
			registrar.addFixedDelayTask(() -> run(), Duration.ofMillis(1));
		}

	}

	static class SchedulesItsProxy extends Task implements SchedulingConfigurer {

		@Autowired
		SchedulesItsProxy self;

		@Override
		public void configureTasks(ScheduledTaskRegistrar registrar) {
			registrar.addCronTask(this.self::run, "0 0 0 29 2 *");
			registrar.addCronTask(() -> this.self.run(), "0 0 0 29 2 *");
		}

	}

	@Lazy
	static class LazyAndFinal {

		@LeaderOnly
		final void run() {
		}

	}

}

package io.leaderelection.guard.check;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.election.scan.AnnotatedMethods;
import io.leaderelection.election.support.MisconfigurationException;
import io.leaderelection.guard.Coverage;
import io.leaderelection.guard.check.ClassFiles.Code;
import io.leaderelection.guard.origin.Receivers;

import org.springframework.asm.Opcodes;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Refuses a bean whose guarded or scheduled method could run on a follower, because the
 * bean itself or another annotation calls it.
 */
final class FollowerRunCheck {

	private static final String LEADER = "";

	private static final String ANY_KEY = "?";

	/** Whoever is given one of these has been admitted already. */
	private static final Pattern IN_TERM = Pattern.compile("Lio/leaderelection/(Term|\\w+GrantedEvent);.*\\)");

	private final String bean;

	private final Class<?> type;

	private final ClassFiles files;

	private final OwnCalls calls;

	private final ListenerCalls listeners;

	private final Map<String, Method> methods = new HashMap<>();

	private final Map<String, Method> leaderWork = new HashMap<>();

	private FollowerRunCheck(String bean, Class<?> type, List<Method> leaderWork, ListenerCalls listeners) {
		this.listeners = listeners;
		this.bean = bean;
		this.type = type;
		this.files = new ClassFiles(type);
		this.calls = new OwnCalls(this.files);
		AnnotatedMethods.all(type).forEach((method) -> this.methods.put(ClassFiles.signature(method), method));
		leaderWork.forEach((method) -> this.leaderWork.put(ClassFiles.signature(method), method));
	}

	static boolean isLeaderWork(Method method, Class<?> type) {
		return Coverage.covers(method, type) || Coverage.hasAnnotation(method, LeaderScheduled.class.getName())
				|| !AnnotatedElementUtils.findMergedRepeatableAnnotations(method, LeaderScheduled.class).isEmpty();
	}

	/**
	 * Checks a bean's class.
	 * @param callbacks the names of its init and destroy methods
	 */
	static void check(String bean, Class<?> type, List<Method> leaderWork, List<String> callbacks,
			ListenerCalls listeners) {
		FollowerRunCheck check = new FollowerRunCheck(bean, ClassUtils.getUserClass(type), leaderWork, listeners);
		leaderWork.forEach((method) -> check.checkOtherCallers(method, callbacks));
		check.files.methodsOfBean().filter((code) -> check.isEntry(code, callbacks)).forEach(check::checkCallsOf);
	}

	// The guard sees to other callers of its methods.
	private void checkOtherCallers(Method job, List<String> callbacks) {
		if (Coverage.covers(job, this.type)) {
			return;
		}
		if (Coverage.isLifecycleCallback(job) || (job.getParameterCount() == 0 && callbacks.contains(job.getName()))) {
			throw refuse(job, "it is a lifecycle callback too", "Move the work at startup into a LeaderTask.");
		}
		for (String annotation : Receivers.annotationsOn(job)) {
			if (Receivers.isCaller(annotation) && !IN_TERM.matcher(ClassFiles.signature(job)).find()) {
				throw refuse(job, "@" + annotation + " calls it on any replica",
						"Start the job with LeaderJobs.runNow from another method, or add @LeaderOnly to this one.");
			}
		}
	}

	/** Whether code outside the bean can call it on the object behind the proxy. */
	private boolean isEntry(Code code, List<String> callbacks) {
		if (code.name().equals("<init>")) {
			return true;
		}
		Method method = this.methods.get(code.signature());
		if (method == null || code.is(Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)
				|| !code.equals(this.files.resolve(code.owner(), code.signature(), true))) {
			return false;
		}
		if (this.leaderWork.containsKey(code.signature()) || callbacks.contains(code.name())
				|| Coverage.isLifecycleCallback(method) || PlacementCheck.isInjectionPoint(method)) {
			return true;
		}
		// The guard runs the JDK's default methods, such as andThen(), on the proxy.
		if (code.owner().startsWith("java/") || ReflectionUtils.isObjectMethod(method)) {
			return false;
		}

		if (code.is(Opcodes.ACC_PRIVATE | Opcodes.ACC_PROTECTED) && Receivers.callersOf(method).isEmpty()) {
			return code.is(Opcodes.ACC_PROTECTED) && !isCalledWithin(code);
		}
		// A final method runs on the proxy, so its calls pass the guard.
		return !code.is(Opcodes.ACC_FINAL)
				|| !this.leaderWork.values().stream().allMatch((work) -> Coverage.covers(work, this.type));
	}

	private boolean isCalledWithin(Code code) {
		return this.files.methodsOfBean()
			.filter((caller) -> !caller.signature().equals(code.signature()))
			.flatMap((caller) -> this.calls.flowOf(caller).calls().stream())
			.anyMatch((call) -> call.signature().equals(code.signature()));
	}

	private void checkCallsOf(Code entry) {
		Method caller = this.leaderWork.get(entry.signature());
		if (caller == null && !isOrdinary(entry)) {
			return;
		}
		for (Code code : this.calls.reachedFrom(entry, this::isOrdinary)) {
			Method target = this.leaderWork.get(code.signature());
			if (target == null || isAccessor(target, code)) {
				continue;
			}
			if (caller == null) {
				refuseCall(entry, target);
			}
			else if (!mayShareOwner(ownerOf(caller), ownerOf(target))) {
				throw refuse(target, entry.name() + "() has another owner, and reaches it on 'this', past the proxy",
						"Give both methods the same key, or move one to another bean.");
			}
		}
	}

	private void refuseCall(Code entry, Method target) {
		String name = entry.name().equals("<init>") ? "the constructor" : entry.name() + "()";
		String reason = name + " is not leader work, and reaches it on 'this', past the proxy";
		String move = "Move the method to another bean, with @LeaderOnly, and call it there. ";
		Method method = this.methods.get(entry.signature());
		List<String> ids = (method != null && ownerOf(target).equals(LEADER))
				? ListenerCalls.idsOf(this.bean, this.type, method) : List.of();
		if (ids.isEmpty()) {
			throw refuse(target, reason + ", where a handover would not wait for it, even after isLeader()",
					move + "Or, unless " + name
							+ " runs at startup, guard that too. If only leader work calls it, make it private.");
		}
		this.listeners.refuseUnlessLed(ids, refuse(target, reason + ", and no LeaderTask.ofListener runs that listener",
				move + "Or give the listener an id, and run it with LeaderTask.ofListener(id)."));
	}

	private boolean isOrdinary(Code code) {
		return !(this.files.isBean(code.owner()) && this.leaderWork.containsKey(code.signature()))
				&& !IN_TERM.matcher(code.descriptor()).find();
	}

	// An annotation on the class covers its getters and setters too, which do no work.
	private boolean isAccessor(Method method, Code code) {
		return Coverage.covers(method, this.type) && !Coverage.isAnnotated(method)
				&& method.getName().matches("(get|set|is)\\p{Lu}.*")
				&& this.calls.flowOf(code).calls().stream().allMatch((call) -> call.owner().startsWith("kotlin/"));
	}

	private String ownerOf(Method method) {
		LeaderOnly guard = Coverage.annotationOf(method, this.type);
		if (guard == null || (guard.key().isEmpty() && guard.value().isEmpty())) {
			return LEADER;
		}
		return guard.key().isEmpty() ? "=" + guard.value() : ANY_KEY;
	}

	private static boolean mayShareOwner(String one, String other) {
		return one.equals(other)
				|| (!one.equals(LEADER) && !other.equals(LEADER) && (one.equals(ANY_KEY) || other.equals(ANY_KEY)));
	}

	private MisconfigurationException refuse(Method method, String reason, String remedy) {
		return new MisconfigurationException(
				AnnotatedMethods.describe(this.bean, method) + " would run on a follower: " + reason + ".", remedy);
	}

}

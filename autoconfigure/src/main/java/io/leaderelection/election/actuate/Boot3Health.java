package io.leaderelection.election.actuate;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.web.AdditionalPathsMapper;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.boot.actuate.health.AdditionalHealthEndpointPath;
import org.springframework.boot.actuate.health.CompositeHealthContributor;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthContributor;
import org.springframework.boot.actuate.health.HealthEndpointGroup;
import org.springframework.boot.actuate.health.HealthEndpointGroups;
import org.springframework.boot.actuate.health.HealthEndpointGroupsPostProcessor;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.HttpCodeStatusMapper;
import org.springframework.boot.actuate.health.StatusAggregator;

/**
 * {@link ElectionReport} and {@link ProbeMembership} in Boot 3's health types. The two
 * generations' types have the same shape and different packages, hence two adapters.
 */
public final class Boot3Health implements HealthEndpointGroupsPostProcessor {

	private final ProbeMembership membership;

	public Boot3Health(ProbeMembership membership) {
		this.membership = membership;
	}

	public static HealthContributor contributor(ElectionReport report) {
		HealthIndicator liveness = () -> Health.status(report.liveness()).withDetails(report.details()).build();
		HealthIndicator readiness = () -> Health.status(report.readiness()).withDetails(report.details()).build();
		return CompositeHealthContributor
			.fromMap(Map.of(ProbeMembership.LIVENESS, liveness, ProbeMembership.READINESS, readiness));
	}

	@Override
	public HealthEndpointGroups postProcessHealthEndpointGroups(HealthEndpointGroups groups) {
		Map<String, HealthEndpointGroup> named = new LinkedHashMap<>();
		for (String name : groups.getNames()) {
			HealthEndpointGroup group = Objects.requireNonNull(groups.get(name));
			named.put(name, ProbeMembership.isProbe(name)
					? new Group(group, this.membership.ofProbe(name, group::isMember)) : group);
		}
		return new Groups(groups, new Group(groups.getPrimary(), ProbeMembership.ofRoot(groups.getPrimary()::isMember)),
				named);
	}

	private record Groups(HealthEndpointGroups original, HealthEndpointGroup getPrimary,
			Map<String, HealthEndpointGroup> named) implements HealthEndpointGroups, AdditionalPathsMapper {

		@Override
		public Set<String> getNames() {
			return this.named.keySet();
		}

		@Override
		public @Nullable HealthEndpointGroup get(String name) {
			return this.named.get(name);
		}

		@Override
		public @Nullable List<String> getAdditionalPaths(EndpointId id, WebServerNamespace namespace) {
			return (this.original instanceof AdditionalPathsMapper mapper) ? mapper.getAdditionalPaths(id, namespace)
					: null;
		}

	}

	private record Group(HealthEndpointGroup original, Predicate<String> members) implements HealthEndpointGroup {

		@Override
		public boolean isMember(String name) {
			return this.members.test(name);
		}

		@Override
		public boolean showComponents(SecurityContext security) {
			return this.original.showComponents(security);
		}

		@Override
		public boolean showDetails(SecurityContext security) {
			return this.original.showDetails(security);
		}

		@Override
		public StatusAggregator getStatusAggregator() {
			return this.original.getStatusAggregator();
		}

		@Override
		public HttpCodeStatusMapper getHttpCodeStatusMapper() {
			return this.original.getHttpCodeStatusMapper();
		}

		@Override
		public @Nullable AdditionalHealthEndpointPath getAdditionalPath() {
			return this.original.getAdditionalPath();
		}

	}

}

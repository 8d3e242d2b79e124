package io.leaderelection.forwarding;

import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

import io.leaderelection.forwarding.Peer.Link;
import io.leaderelection.forwarding.http.Answer;
import io.leaderelection.forwarding.http.Headers;
import io.leaderelection.forwarding.http.Message;
import io.leaderelection.forwarding.http.PeerConnection;
import io.leaderelection.forwarding.http.PendingAnswer;
import org.jspecify.annotations.Nullable;

/**
 * Offers a request to one owner. Nothing of it is sent until the peer has proven itself
 * on that connection. Once sent, it counts as not admitted only by the owner's seal. Only
 * the loop's thread may use it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each step ends in the result.
final class Offer {

	/** After this long, an idle connection is tried with a question first. */
	private static final Duration STALE = Duration.ofSeconds(1);

	/** A longer key would not fit in a question's header. */
	private static final int LONGEST_KEY = 500;

	private static final int MOST_FRESH_STARTS = 3;

	private final Peer peer;

	private final KeptRequest request;

	private final @Nullable String key;

	private final CompletableFuture<Result> result = new CompletableFuture<>();

	/** Those that this attempt is using, and must close if it is given up. */
	private final List<PeerConnection> connections = new ArrayList<>(2);

	private boolean asks;

	private int freshStarts;

	/** Present from the sending until there is proof that it was not admitted. */
	private @Nullable PendingAnswer sent;

	/**
	 * Creates it.
	 * @param asks whether to ask first, so that the owner's filters do not see the
	 * request in vain
	 */
	Offer(Peer peer, KeptRequest request, @Nullable String key, boolean asks) {
		this.peer = peer;
		this.request = request;
		this.key = key;
		this.asks = asks;
	}

	/** The result never fails, and an answer's body may still be to come. */
	CompletableFuture<Result> run() {
		if (this.peer.hasSecret()) {
			guarded(this::begin);
		}
		else {
			connect(this::sendUnsealed);
		}
		return this.result;
	}

	/** The exchange in which a handler may be running. */
	@Nullable PendingAnswer sent() {
		// A request for a replica without a secret is queued before it has connected.
		return (this.peer.hasSecret() || this.connections.stream().anyMatch(PeerConnection::hasConnected)) ? this.sent
				: null;
	}

	/** Ends it, and its answer if that has begun. */
	void giveUp(IOException reason) {
		this.result.complete((sent() != null) ? new Broken(reason) : new NotAdmitted(reason));
		List.copyOf(this.connections).forEach((connection) -> connection.close(reason));
		this.connections.clear();
	}

	private void begin() {
		Link idle = this.peer.takeIdle();
		if (idle == null) {
			connect((fresh) -> greet(fresh, fresh));
			return;
		}
		this.connections.add(idle.connection);
		this.asks |= idle.idleFor().compareTo(STALE) > 0;
		use(idle);
	}

	private void connect(Consumer<PeerConnection> next) {
		guarded(() -> after(this.peer.resolve(), (socket) -> {
			try {
				PeerConnection connection = this.peer.connect(socket);
				this.connections.add(connection);
				next.accept(connection);
			}
			catch (IOException ex) {
				giveUp(ex);
			}
		}, this::giveUp));
	}

	/**
	 * Has the peer prove itself. A server without keep-alive closes the connection with
	 * its proof. It has held the address since it published it, so the proof also covers
	 * a connection that was made earlier.
	 */
	private void greet(PeerConnection asked, PeerConnection earlier) {
		String nonce = UUID.randomUUID().toString();
		after(say(asked, List.of(Marks.HELLO, nonce)), (fields) -> {
			if (fields.size() != 3 || !fields.subList(0, 2).equals(List.of(Marks.WELCOME, nonce))) {
				giveUp(new ProtocolException("What answers there does not know the secret in the Lease"));
			}
			else if (asked.equals(earlier) && !asked.isOpen()) {
				connect((spare) -> connect((second) -> greet(second, spare)));
			}
			else if (!earlier.isOpen() || !earlier.hasConnected()) {
				startAfresh(new IOException("The connection was closed before it was used"));
			}
			else {
				this.connections.stream().filter((other) -> !other.equals(earlier)).forEach(PeerConnection::close);
				use(new Link(earlier, fields.get(2)));
			}
		}, this::giveUp);
	}

	private void use(Link link) {
		if (!this.asks || (this.key != null && this.key.length() > LONGEST_KEY)) {
			send(link);
			return;
		}
		String nonce = UUID.randomUUID().toString();
		after(say(link.connection,
				(this.key != null) ? List.of(Marks.ASK, nonce, this.key) : List.of(Marks.ASK, nonce)), (fields) -> {
					this.asks = false;
					if (fields.equals(List.of(Marks.CLOSED, nonce))) {
						release(link);
						this.result.complete(new NotAdmitted(null));
					}
					else if (!fields.equals(List.of(Marks.OPEN, nonce))) {
						giveUp(new ProtocolException("What answers there is no longer the owner"));
					}
					else if (link.connection.isOpen()) {
						send(link);
					}
					else {
						begin();
					}
				}, this::startAfresh);
	}

	private void send(Link link) {
		Secret secret = this.peer.secret();
		Envelope envelope = this.request.envelope(link.number, link.nextSerial(), Marks.nameOf(this.key));
		PendingAnswer exchange = link.connection.send(this.request.message(this.peer.address().getRawAuthority(),
				new Headers().add(Marks.SEAL, secret.seal(envelope.fields()))));
		this.sent = exchange;
		after(exchange.begun(), (answer) -> {
			String seal = answer.headers().first(Marks.SEAL);
			List<String> verdict = (seal != null) ? secret.open(seal) : List.of();
			if (verdict.equals(envelope.saying(Marks.REFUSED))) {
				// The owner may have forgotten the link.
				refused(new NotAdmitted(null));
			}
			else if (verdict.equals(envelope.saying(Marks.OTHER_KEY))) {
				refused(new OtherKey());
			}
			else {
				exchange.ended().thenAccept((whole) -> {
					if (whole) {
						release(link);
					}
				});
				this.result.complete(new Answered(answer, exchange));
			}
		}, (failure) -> recall(envelope, failure));
	}

	/** As when the owner closed an idle connection just as it was used. */
	private void recall(Envelope envelope, IOException failure) {
		connect((connection) -> after(say(connection, envelope.saying(Marks.RECALL)), (fields) -> {
			connection.close();
			if (fields.equals(envelope.saying(Marks.REFUSED))) {
				this.sent = null;
				startAfresh(failure);
			}
			else {
				giveUp(failure);
			}
		}, (unreachable) -> giveUp(failure)));
	}

	private void sendUnsealed(PeerConnection connection) {
		Unsealed unsealed = Unsealed.of(this.request, this.peer.address());
		PendingAnswer exchange = connection.send(unsealed.message());
		this.sent = exchange;
		after(exchange.begun(), (answer) -> {
			if (unsealed.isRefusedBy(answer)) {
				refused(new NotAdmitted(null));
			}
			else {
				exchange.ended().thenRun(connection::close);
				this.result.complete(new Answered(answer, exchange));
			}
		}, this::giveUp);
	}

	private void refused(Result verdict) {
		this.sent = null;
		this.connections.forEach(PeerConnection::close);
		this.result.complete(verdict);
	}

	private void startAfresh(IOException failure) {
		if (++this.freshStarts > MOST_FRESH_STARTS) {
			giveUp(failure);
		}
		else {
			this.connections.forEach(PeerConnection::close);
			connect((fresh) -> greet(fresh, fresh));
		}
	}

	private void release(Link link) {
		this.connections.remove(link.connection);
		this.peer.giveBack(link);
	}

	/** Sends a message alone, and gives the fields of the sealed reply, or none. */
	private CompletableFuture<List<String>> say(PeerConnection connection, List<String> fields) {
		Secret secret = this.peer.secret();
		Headers headers = new Headers().add("Host", this.peer.address().getRawAuthority())
			.add(Marks.SEAL, secret.seal(fields));
		return connection.send(new Message("OPTIONS", this.request.door(), headers, List.of()))
			.begun()
			.thenApply((reply) -> (reply.rest() == null) ? secret.open(reply.headers().first(Marks.SEAL)) : List.of());
	}

	private <T> void after(CompletableFuture<T> step, Consumer<T> onSuccess, Consumer<IOException> onFailure) {
		step.whenComplete((value, failure) -> guarded(() -> {
			if (failure == null) {
				onSuccess.accept(value);
			}
			else {
				onFailure.accept(new IOException(failure));
			}
		}));
	}

	private void guarded(Runnable step) {
		try {
			if (!this.result.isDone()) {
				step.run();
			}
		}
		catch (RuntimeException | OutOfMemoryError ex) {
			if (ex instanceof IllegalArgumentException && this.sent == null) {
				refused(new Unsuitable());
			}
			giveUp(new IOException(ex));
		}
	}

	sealed interface Result {

	}

	record Answered(Answer answer, PendingAnswer exchange) implements Result {
	}

	/**
	 * No handler ran, so the request may be offered again.
	 *
	 * @param failure absent if the owner has said so itself
	 */
	record NotAdmitted(@Nullable IOException failure) implements Result {
	}

	/** No handler ran, because the owner works out another key. */
	record OtherKey() implements Result {
	}

	/** HTTP/1.1 cannot express the request. */
	record Unsuitable() implements Result {
	}

	/** The handler may have run, but there is no answer. */
	record Broken(IOException failure) implements Result {
	}

}

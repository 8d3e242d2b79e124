package io.leaderelection.simulation;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

import com.fasterxml.jackson.core.TreeNode;
import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.election.driver.Election;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

import org.springframework.context.Lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The project's classes, with one place in the source changed. All mutants share one
 * compiler, which reads the class path once.
 */
final class Mutant extends ClassLoader {

	private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();

	private static final StandardJavaFileManager FILES = COMPILER.getStandardFileManager(null, null,
			StandardCharsets.UTF_8);

	private static final String CLASS_PATH = Stream
		.of(Election.class, Simulation.class, Nullable.class, Logger.class, JsonNode.class, TreeNode.class,
				Lifecycle.class)
		.map(Mutant::home)
		.collect(Collectors.joining(File.pathSeparator));

	private static final Map<Class<?>, String> SOURCE_ROOTS = Map.of(Election.class, "src/main/java", Mutant.class,
			"src/test/java");

	private final Path directory;

	/**
	 * Compiles a mutant into a directory.
	 * @param type a simple name, since most rules are not public
	 * @param code must occur once in the type, whatever its line breaks
	 */
	Mutant(Path directory, String type, String code, String mutation) throws IOException {
		super(Mutant.class.getClassLoader());
		this.directory = directory;
		String source = Files.readString(sourceOf(type));
		Pattern rule = Pattern
			.compile(Stream.of(code.split(" ")).map(Pattern::quote).collect(Collectors.joining("\\s+")));
		assertThat(rule.matcher(source).results()).as("places with '%s'", code).hasSize(1);
		Path file = Files.writeString(directory.resolve(type + ".java"),
				rule.matcher(source).replaceFirst(Matcher.quoteReplacement(mutation)));
		StringWriter errors = new StringWriter();
		assertThat(COMPILER
			.getTask(errors, FILES, null, List.of("-proc:none", "-d", directory.toString(), "-cp", CLASS_PATH), null,
					FILES.getJavaFileObjects(file))
			.call()).as(errors::toString).isTrue();
	}

	/** Follows the one compiled class of that name, in whichever package it is. */
	private static Path sourceOf(String type) throws IOException {
		List<Path> sources = new ArrayList<>();
		for (Map.Entry<Class<?>, String> root : SOURCE_ROOTS.entrySet()) {
			Path classes = Path.of(home(root.getKey()));
			try (Stream<Path> files = Files.walk(classes)) {
				files.filter((file) -> file.endsWith(type + ".class"))
					.map((file) -> classes.relativize(file).resolveSibling(type + ".java"))
					.forEach((file) -> sources.add(Path.of(root.getValue()).resolve(file)));
			}
		}
		assertThat(sources).as("classes named %s", type).hasSize(1);
		return sources.get(0);
	}

	/** As {@link Simulation#violation}, but empty if there is none. */
	String violation(long seed, Subject subject) throws ReflectiveOperationException {
		try {
			return Objects
				.toString(loadClass(Simulation.class.getName()).getMethod("violation", long.class, String.class)
					.invoke(null, seed, subject.name()), "");
		}
		catch (InvocationTargetException ex) {
			return ex.getCause().toString();
		}
	}

	@Override
	protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
		if (!name.startsWith("io.leaderelection.")) {
			return super.loadClass(name, resolve);
		}
		Class<?> loaded = findLoadedClass(name);
		return (loaded != null) ? loaded : findClass(name);
	}

	@Override
	protected Class<?> findClass(String name) throws ClassNotFoundException {
		String file = name.replace('.', '/') + ".class";
		Path changed = this.directory.resolve(file);
		try (InputStream in = Files.exists(changed) ? Files.newInputStream(changed) : getResourceAsStream(file)) {
			byte[] bytes = in.readAllBytes();
			return defineClass(name, bytes, 0, bytes.length);
		}
		catch (IOException ex) {
			throw new ClassNotFoundException(name, ex);
		}
	}

	private static String home(Class<?> type) {
		return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString())).toString();
	}

}

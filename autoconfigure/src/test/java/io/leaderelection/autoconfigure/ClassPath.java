package io.leaderelection.autoconfigure;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * The tests' own class path, for a loader that loads classes afresh.
 */
final class ClassPath {

	private ClassPath() {
	}

	static URL[] entries(Predicate<String> wantsFileName) throws MalformedURLException {
		List<URL> entries = new ArrayList<>();
		for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
			File file = new File(entry);
			if (wantsFileName.test(file.getName())) {
				entries.add(file.toURI().toURL());
			}
		}
		return entries.toArray(URL[]::new);
	}

}

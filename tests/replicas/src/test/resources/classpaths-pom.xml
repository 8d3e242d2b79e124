<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
	<modelVersion>4.0.0</modelVersion>
	<!-- The parent of users' projects that only list dependencies. The class Dependencies adds them as modules. -->
	<groupId>com.example</groupId>
	<artifactId>classpaths</artifactId>
	<version>1</version>
	<packaging>pom</packaging>
	<modules/>

	<!-- The user's own local repository, which saves downloads. -->
	<repositories>
		<repository>
			<id>cache</id>
			<url>${cache}</url>
			<releases>
				<checksumPolicy>ignore</checksumPolicy>
			</releases>
		</repository>
	</repositories>
	<pluginRepositories>
		<pluginRepository>
			<id>cache</id>
			<url>${cache}</url>
			<releases>
				<checksumPolicy>ignore</checksumPolicy>
			</releases>
		</pluginRepository>
	</pluginRepositories>
</project>

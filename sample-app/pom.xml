<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>
	<parent>
		<groupId>io.leaderelection</groupId>
		<artifactId>leader-election-parent</artifactId>
		<version>0.4.0</version>
	</parent>
	<artifactId>sample-app</artifactId>
	<description>A service whose leader rotates a credential in a Secret.</description>

	<dependencies>
		<dependency>
			<groupId>io.leaderelection</groupId>
			<artifactId>leader-election-spring-boot-starter</artifactId>
			<version>${project.version}</version>
		</dependency>
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-starter-web</artifactId>
		</dependency>
		<dependency>
			<groupId>io.leaderelection</groupId>
			<artifactId>leader-election-spring-boot-starter-test</artifactId>
			<version>${project.version}</version>
			<scope>test</scope>
		</dependency>
	</dependencies>

	<build>
		<finalName>sample-app</finalName>
		<plugins>
			<plugin>
				<groupId>org.springframework.boot</groupId>
				<artifactId>spring-boot-maven-plugin</artifactId>
				<executions>
					<execution>
						<goals>
							<goal>process-aot</goal>
							<goal>repackage</goal>
						</goals>
						<configuration>
							<arguments>--spring.main.banner-mode=off,--logging.level.root=warn</arguments>
						</configuration>
					</execution>
				</executions>
			</plugin>
			<plugin>
				<groupId>com.google.cloud.tools</groupId>
				<artifactId>jib-maven-plugin</artifactId>
				<version>3.5.2</version>
				<configuration>
					<from>
						<image>eclipse-temurin:17-jre</image>
					</from>
					<to>
						<image>localhost/sample-app:dev</image>
					</to>
					<container>
						<mainClass>io.leaderelection.sample.SampleApplication</mainClass>
						<user>65532:65532</user>
					</container>
				</configuration>
			</plugin>
		</plugins>
	</build>
</project>

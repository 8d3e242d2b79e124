<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>
	<parent>
		<groupId>io.leaderelection</groupId>
		<artifactId>leader-election-parent</artifactId>
		<version>0.4.0</version>
	</parent>
	<artifactId>leader-election-spring-boot-starter-test</artifactId>
	<name>Leader election test starter</name>
	<description>Gives a Spring Boot test a leader or a follower, with no cluster.</description>

	<properties>
		<module.name>io.leaderelection.test</module.name>
		<forkCount>2</forkCount>
	</properties>

	<dependencies>
		<dependency>
			<groupId>io.leaderelection</groupId>
			<artifactId>leader-election-spring-boot-starter</artifactId>
			<version>${project.version}</version>
		</dependency>
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-starter-test</artifactId>
		</dependency>

		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-starter-web</artifactId>
			<scope>test</scope>
		</dependency>
	</dependencies>

	<build>
		<plugins>
			<plugin>
				<artifactId>maven-source-plugin</artifactId>
			</plugin>
			<plugin>
				<artifactId>maven-javadoc-plugin</artifactId>
				<configuration>
					<sourceFileIncludes>**/AutoConfigure*.java,**/TestCluster.java,**/TestReplica.java,**/package-info.java</sourceFileIncludes>
				</configuration>
			</plugin>
			<plugin>
				<groupId>org.codehaus.mojo</groupId>
				<artifactId>flatten-maven-plugin</artifactId>
			</plugin>
		</plugins>
	</build>
</project>

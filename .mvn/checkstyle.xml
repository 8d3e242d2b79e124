<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
		"https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is spring-javaformat's job. These rules catch what a formatter cannot. -->
<module name="Checker">
	<property name="fileExtensions" value="java"/>
	<module name="NewlineAtEndOfFile"/>
	<module name="TreeWalker">
		<module name="AvoidStarImport"/>
		<module name="RedundantImport"/>
		<module name="UnusedImports"/>
		<module name="UnusedLocalVariable"/>
		<module name="NeedBraces"/>
		<module name="EmptyCatchBlock"/>
		<module name="EmptyStatement"/>
		<module name="EqualsHashCode"/>
		<module name="FallThrough"/>
		<module name="ModifierOrder"/>
		<module name="OneStatementPerLine"/>
		<module name="OneTopLevelClass"/>
		<module name="OuterTypeFilename"/>
		<module name="SimplifyBooleanExpression"/>
		<module name="SimplifyBooleanReturn"/>
		<module name="StringLiteralEquality"/>
		<module name="MethodName"/>
		<module name="PackageName"/>
		<module name="TypeName"/>
		<module name="TodoComment"/>
	</module>
</module>

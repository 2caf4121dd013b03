@echo off
rem Runs Divvy from the folder above this one, and writes nothing there.
rem   DIVVY_JAVA_HOME   the Java to use, in place of any other
rem   JAVA_HOME         the Java to use if Divvy has no runtime, in place of the one on the PATH
rem   DIVVY_OPTS        options for the JVM, such as -Xmx256m
rem   DIVVY_CONNECTORS  where the jars for HDFS are kept
setlocal
for %%F in ("%~dp0..") do set "DIVVY_HOME=%%~fF"
for %%F in ("%DIVVY_HOME%\lib\divvy-all-*.jar" "%DIVVY_HOME%\lib\divvy-cli-*.jar") do set "DIVVY_JAR=%%~nF"
if not defined DIVVY_CONNECTORS set "DIVVY_CONNECTORS=%LOCALAPPDATA%\divvy\connectors-%DIVVY_JAR:~10%"
if "%~1"=="--add-connector" goto add_connector

set "DIVVY_JAVA=java"
if defined JAVA_HOME set "DIVVY_JAVA=%JAVA_HOME%\bin\java.exe"
if exist "%DIVVY_HOME%\runtime\bin\java.exe" set "DIVVY_JAVA=%DIVVY_HOME%\runtime\bin\java.exe"
if defined DIVVY_JAVA_HOME set "DIVVY_JAVA=%DIVVY_JAVA_HOME%\bin\java.exe"
if not exist "%DIVVY_JAVA%" where /q "%DIVVY_JAVA%" 2>nul || goto no_java

rem The JVM refuses to start with two collectors.
set DIVVY_GC="@%DIVVY_HOME%\conf\gc.options"
set | findstr /r /c:"^DIVVY_OPTS=.*+Use.*GC" /c:"^[A-Z_]*JAVA[A-Z_]*_OPTIONS=.*+Use.*GC" >nul && set "DIVVY_GC="

"%DIVVY_JAVA%" "@%DIVVY_HOME%\conf\jvm.options" %DIVVY_GC% "@%DIVVY_HOME%\conf\jit.options" "-Ddivvy.command=%~f0" %DIVVY_OPTS% -cp "%DIVVY_HOME%\lib\*;%DIVVY_HOME%\lib\extra\*;%DIVVY_CONNECTORS%\*" dev.divvy.cli.Main %*
exit /b %ERRORLEVEL%

:no_java
echo divvy: Java 17 or later is needed; install it, or set JAVA_HOME 1>&2
exit /b 3

:add_connector
if not "%~2"=="s3" if not "%~2"=="hdfs" goto no_connector
call mvn -B -q -f "%DIVVY_HOME%\share\connectors\pom.xml" dependency:copy-dependencies "-DincludeScope=runtime" "-DoutputDirectory=%DIVVY_CONNECTORS%" || exit /b 3
exit /b 0

:no_connector
echo divvy: --add-connector takes hdfs; S3 needs none 1>&2
exit /b 2

package dev.divvy.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.HasModifiers.Predicates.modifier;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The arrows between modules and packages. This module is the one that sees them all. */
class ArchitectureTest {
  private static final String CLI = "dev.divvy.cli..";
  private static final String TABLE = "dev.divvy.table..";
  private static final String LAYOUT = "dev.divvy.internal.layout..";
  private static final String ENGINE = "dev.divvy.internal.engine..";
  private static final DescribedPredicate<JavaClass> CORE =
      resideInAPackage("dev.divvy..")
          .and(
              resideOutsideOfPackages(
                  CLI,
                  TABLE,
                  "dev.divvy.hadoop..",
                  "dev.divvy.arrow..",
                  "dev.divvy.s3..",
                  "dev.divvy.avro..",
                  "dev.divvy.delta..",
                  "dev.divvy.iceberg..",
                  "dev.divvy.eventlog.."));
  private static final JavaClasses DIVVY =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.divvy");

  @Test
  void coreKnowsNeitherTablesNorTheCommandLine() {
    noClasses()
        .that(CORE)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(TABLE, CLI)
        .check(DIVVY);
  }

  @Test
  void onlyTheCommandLineKnowsTheTerminal() {
    noClasses()
        .that()
        .resideOutsideOfPackage(CLI)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(CLI, "picocli..", "me.tongfei..")
        .check(DIVVY);
  }

  @Test
  void theCommandLineGoesThroughTable() {
    noClasses()
        .that()
        .resideInAPackage(CLI)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.divvy.internal.plan..",
            "dev.divvy.internal.block..",
            "dev.divvy.table.internal.format..")
        .check(DIVVY);
  }

  @Test
  void onlyTheEntryPointKnowsWhichEngineRuns() {
    classes()
        .that()
        .resideInAPackage(ENGINE)
        .should()
        .onlyHaveDependentClassesThat(
            resideInAPackage(ENGINE).or(JavaClass.Predicates.belongTo(named("dev.divvy.Divvy"))))
        .check(DIVVY);
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("dev.(**)").should().beFreeOfCycles().check(DIVVY);
  }

  @Test
  void theClassesOfTheTableApiAndOfItsJobsHaveNoCycles() {
    SliceAssignment eachClass =
        new SliceAssignment() {
          @Override
          public SliceIdentifier getIdentifierOf(JavaClass type) {
            return type.getPackageName()
                    .matches(
                        "dev.divvy.table(.internal.(scan|choose|load|pipe|write|verify|inspect|directory|spi))?")
                ? SliceIdentifier.of(type.getName().replaceFirst("\\$.*", ""))
                : SliceIdentifier.ignore();
          }

          @Override
          public String getDescription() {
            return "top-level classes";
          }
        };
    slices().assignedFrom(eachClass).should().beFreeOfCycles().check(DIVVY);
  }

  /** Each package of the table layer, and the others that it may use. */
  @ParameterizedTest
  @CsvSource({
    "value, ''",
    "vector, value",
    "compute, vector value",
    "spi, vector value",
    "schema, spi compute vector value",
    "format.gzip, value",
    "format.text, format.gzip spi vector value",
    "format.csv, format.text spi compute vector value",
    "format.jsonl, format.text spi compute vector value",
    "format.parquet, format.gzip schema spi compute vector value",
    "directory, format.text spi value",
    "snapshot, spi vector value",
    "vacuum, spi",
    "sort, spi compute vector value",
    "scan, sort schema spi compute vector value",
    "load, scan spi",
    "pipe, scan spi vector value",
    "choose, scan sort compute vector value",
    "write, choose load scan sort schema spi compute vector value",
    "verify, scan spi compute vector value",
    "inspect, scan sort spi compute vector value"
  })
  void theTableLayerKeepsItsArrows(String from, String allowed) {
    String[] packages =
        Stream.of((from + " " + allowed).split(" "))
            .map(name -> "dev.divvy.table.internal." + name + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(packages[0])
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("dev.divvy.table", "dev.divvy.table.internal..")
                .and(resideOutsideOfPackages(packages)))
        .check(DIVVY);
  }

  @Test
  void tableFormatsLeaveTheRowsToThePipeline() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.divvy.delta..", "dev.divvy.iceberg..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "..internal.format..",
            "..internal.scan..",
            "..internal.write..",
            "..internal.sort..",
            "..internal.plan..",
            "..hadoop..")
        .check(DIVVY);
  }

  @Test
  void theApiKnowsNoFormatAndNoStorage() {
    noClasses()
        .that()
        .resideInAPackage("dev.divvy.table")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..internal.format..", "..internal.directory..", "..hadoop..")
        .check(DIVVY);
  }

  @Test
  void theApiShowsNothingInternal() {
    noMethods()
        .that()
        .arePublic()
        .and()
        .areDeclaredInClassesThat(
            resideOutsideOfPackages("..internal..", CLI).and(modifier(JavaModifier.PUBLIC)))
        .should(
            new ArchCondition<>("take or return an internal type") {
              @Override
              public void check(JavaMethod method, ConditionEvents events) {
                boolean leaks =
                    method.getAllInvolvedRawTypes().stream()
                        .anyMatch(resideInAPackage("dev.divvy..internal.."));
                events.add(new SimpleConditionEvent(method, leaks, method.getFullName()));
              }
            })
        .check(DIVVY);
  }

  @Test
  void layoutIsPureArithmetic() {
    classes()
        .that()
        .resideInAPackage(LAYOUT)
        .should()
        .onlyDependOnClassesThat(
            resideInAnyPackage(
                    LAYOUT,
                    "dev.divvy.error",
                    "dev.divvy.layout",
                    "dev.divvy.internal.text",
                    "org.jspecify..",
                    "java.lang..",
                    "java.math",
                    "java.util",
                    "java.util.function",
                    "java.util.regex",
                    "java.util.stream")
                .or(named("java.io.Serializable"))
                .and(
                    DescribedPredicate.not(named("java.lang.(Thread.*|System|Runtime|Process.*)"))))
        .check(DIVVY);
  }

  private static DescribedPredicate<JavaClass> named(String pattern) {
    return DescribedPredicate.describe(pattern, type -> type.getName().matches(pattern));
  }
}

package io.nificdc.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** The boundaries within modules. Maven's dependencies hold those between them. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.nificdc.api", "io.nificdc.engine");

    @Test
    void theApiAndTheEngineHaveNoCyclesAndNoSql() {
        noClasses()
                .that()
                .resideInAnyPackage("io.nificdc.api..", "io.nificdc.engine..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("java.sql")
                .check(PRODUCT);
        slices().matching("io.nificdc.api.(*)..").should().beFreeOfCycles().check(PRODUCT);
        slices().matching("io.nificdc.engine.(*)..").should().beFreeOfCycles().check(PRODUCT);
    }
}

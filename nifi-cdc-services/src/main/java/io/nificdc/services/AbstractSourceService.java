package io.nificdc.services;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.source.Source;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.SourceService;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.logging.ComponentLog;

/**
 * The base class of the database source services. It holds a source while the service is enabled, and verifies
 * proposed settings on a separate source.
 */
public abstract class AbstractSourceService extends AbstractControllerService
        implements SourceService, VerifiableControllerService {
    private volatile Source source;

    /**
     * Creates the source without connecting. The function returns a blank for a property that is not set.
     *
     * @throws IllegalArgumentException with a message for the user, if the values cannot work
     */
    public abstract Source create(Function<PropertyDescriptor, String> values);

    private Source create(PropertyContext context) {
        return create((PropertyDescriptor property) ->
                Objects.toString(context.getProperty(property).getValue(), ""));
    }

    /** Validates what depends on several properties together. */
    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return PropertyChecks.validateTogether(
                "The login", context, () -> create(context).close());
    }

    @OnEnabled
    public void onEnabled(ConfigurationContext context) {
        source = create(context);
    }

    @OnDisabled
    public void onDisabled() {
        if (source != null) {
            source.close();
        }
    }

    @Override
    public Source source() {
        return source;
    }

    @Override
    public List<ConfigVerificationResult> verify(
            ConfigurationContext context, ComponentLog log, Map<String, String> attributes) {
        return PropertyChecks.verify(() -> {
            try (Source proposed = create(context)) {
                List<CheckResult> checks = new ArrayList<>(proposed.check());
                if (checks.stream().allMatch(CheckResult::passed)) {
                    checks.addAll(proposed.catalog().advise(Set.of()));
                }
                return checks;
            }
        });
    }
}

package io.nificdc.cli;

import io.nificdc.connectors.kafka.ClientSettings;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.SourceKind;
import io.nificdc.processors.PlanSnapshots;
import io.nificdc.processors.ReadMongoDbChangeStream;
import io.nificdc.processors.ReadMySqlCdcStream;
import io.nificdc.processors.ReadPostgreSqlCdcStream;
import io.nificdc.processors.RecoveryProperties;
import io.nificdc.processors.StartProperties;
import io.nificdc.processors.TopicProperties;
import io.nificdc.processors.VerifyTables;
import io.nificdc.services.KafkaSourceService;
import io.nificdc.services.SnowflakeLoginProperties;
import io.nificdc.services.api.PropertyValues;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;

/** The parameters of one run, without the secrets: what its command line gives, or else what is stored, or else the default. */
final class RunParameters {
    /** Each of these asks for something to be done, and would do it again if it were kept. */
    private static final List<PropertyDescriptor> FOR_ONE_RUN = List.of(
            StartProperties.INGESTION_TYPE,
            StartProperties.REREAD_TABLES,
            ReadMySqlCdcStream.STARTING_POSITION,
            ReadMongoDbChangeStream.STARTING_POSITION,
            ReadPostgreSqlCdcStream.STARTING_POSITION,
            RecoveryProperties.STRATEGY,
            RecoveryProperties.BACKFILL,
            ReadMySqlCdcStream.RECOVERY_POSITION,
            ReadMongoDbChangeStream.RECOVERY_POSITION,
            ReadPostgreSqlCdcStream.RECOVERY_POSITION,
            PlanSnapshots.BACKFILL_TABLES,
            VerifyTables.REQUEST);

    private static final Set<PropertyDescriptor> PATHS = Set.of(
            KafkaSourceService.CA_FILE,
            KafkaSourceService.KEY_STORE,
            KafkaSourceService.REGISTRY_CA_FILE,
            SnowflakeLoginProperties.PRIVATE_KEY_FILE);

    /** People paste secrets into these by mistake, and their validators do not notice. */
    private static final Set<PropertyDescriptor> NEVER_SHOWN =
            Set.of(KafkaSourceService.CLIENT_PROPERTIES, SnowflakeLoginProperties.PRIVATE_KEY_FILE);

    private final FlowDescription flow;
    private final Map<PropertyDescriptor, String> given;
    private final Map<String, String> stored;
    private final Path folder;

    /** The folder is that of NiFi. */
    RunParameters(
            FlowDescription flow, Map<PropertyDescriptor, String> given, Map<String, String> stored, Path folder) {
        this.flow = flow;
        this.given = new HashMap<>(given);
        this.stored = stored;
        this.folder = folder;
        if (flow.source() instanceof SourceKind kind) {
            // A command that names tables copies those alone, and not also what an earlier one has selected.
            List<PropertyDescriptor> selection = List.of(kind.names(), kind.regex());
            if (selection.stream()
                    .anyMatch(part -> !given.getOrDefault(part, "").isEmpty())) {
                selection.forEach(part -> this.given.putIfAbsent(part, ""));
            }
        }
    }

    /** Those that have a value, by their names. Throws if one is invalid. */
    Map<String, String> values() {
        Map<String, String> values = new HashMap<>();
        for (PropertyDescriptor parameter : parameters()) {
            String value = now(parameter);
            if (!value.isEmpty()) {
                requireValid(parameter, value);
                values.put(parameter.getName(), value);
            }
        }
        return values;
    }

    private void requireValid(PropertyDescriptor parameter, String value) {
        ValidationResult result = parameter.validate(value, null);
        if (!result.isValid()) {
            throw new IllegalArgumentException(parameter.getName() + " is invalid: " + result.getExplanation()
                    + (given.containsKey(parameter)
                            ? ""
                            : "\nThat value is stored in " + folder + ". Give another on the command line."));
        }
    }

    /** What differs from the last run, and what holds although the command line does not show it. */
    List<String> report() {
        List<String> lines = new ArrayList<>();
        for (PropertyDescriptor parameter : parameters()) {
            if (!now(parameter).equals(before(parameter))) {
                lines.add("  " + change(parameter));
            }
        }
        List<String> kept = kept().stream().map(PropertyDescriptor::getName).toList();
        lines.addFirst(
                lines.isEmpty() ? "No parameter has changed since the last run." : "Changed since the last run:");
        if (!kept.isEmpty()) {
            lines.add("Kept from the last run: " + String.join(", ", kept));
        }
        return lines;
    }

    /** The kept values as they would be typed, line breaks included, so that a user can extend one. */
    List<String> keptValues() {
        return kept().stream()
                .map(parameter -> "  " + parameter.getName() + ": "
                        + (NEVER_SHOWN.contains(parameter)
                                        || !parameter
                                                .validate(now(parameter), null)
                                                .isValid()
                                ? "(not shown)"
                                : now(parameter).replaceAll("\\R", "\n    ")))
                .toList();
    }

    private List<PropertyDescriptor> kept() {
        return parameters().stream()
                .filter(parameter -> !given.containsKey(parameter)
                        && now(parameter).equals(before(parameter))
                        && !now(parameter).equals(defaultOf(parameter)))
                .toList();
    }

    private String change(PropertyDescriptor parameter) {
        if (NEVER_SHOWN.contains(parameter)) {
            return parameter.getName() + (now(parameter).isEmpty() ? ": now empty" : ": a new value");
        }
        return parameter.getName() + ": " + shown(parameter, before(parameter)) + " -> "
                + shown(parameter, now(parameter))
                + (given.containsKey(parameter)
                        ? ""
                        : whyDropped(parameter).map(why -> " (" + why + ")").orElse(""));
    }

    /** A value can be invalid because it holds a password, as in a URL. */
    private static String shown(PropertyDescriptor parameter, String value) {
        if (value.isEmpty()) {
            return "(empty)";
        }
        return parameter.validate(value, null).isValid() ? value.replaceAll("\\s*\\R\\s*", " ") : "(invalid)";
    }

    private List<PropertyDescriptor> parameters() {
        return flow.parameters().stream()
                .filter(parameter -> !parameter.isSensitive())
                .toList();
    }

    private String now(PropertyDescriptor parameter) {
        String typed = given.get(parameter);
        if (typed != null) {
            return complete(parameter, typed, Path.of(""));
        }
        return whyDropped(parameter).isPresent() ? defaultOf(parameter) : before(parameter);
    }

    /** Empty if the stored value is kept when the command line leaves it off. */
    private Optional<String> whyDropped(PropertyDescriptor parameter) {
        if (FOR_ONE_RUN.contains(parameter)
                || (parameter.equals(TopicProperties.RESET) && Strings.CI.contains(before(parameter), "latest"))) {
            return Optional.of("it holds for one run only");
        }
        if (parameter.equals(KafkaSourceService.PROTOCOL)
                && Strings.CI.contains(before(parameter), "PLAINTEXT")
                && hasOtherBrokers()) {
            return Optional.of("TLS was off for other brokers");
        }
        return Optional.empty();
    }

    private boolean hasOtherBrokers() {
        return !brokers(before(KafkaSourceService.SERVERS)).containsAll(brokers(now(KafkaSourceService.SERVERS)));
    }

    private static List<String> brokers(String typed) {
        return KafkaSourceService.SERVERS.validate(typed, null).isValid() && !typed.isEmpty()
                ? List.of(StringUtils.split(ClientSettings.parseServers(typed), ','))
                : List.of();
    }

    /** NiFi runs in its folder, so a relative path from the canvas begins there. */
    private String before(PropertyDescriptor parameter) {
        return complete(parameter, stored.getOrDefault(parameter.getName(), ""), folder);
    }

    private String complete(PropertyDescriptor parameter, String value, Path base) {
        if (value.isBlank()) {
            return defaultOf(parameter);
        }
        return PATHS.contains(parameter) ? absolute(value, base) : value.strip();
    }

    /** No shell has expanded a ~ inside the option. */
    private static String absolute(String path, Path base) {
        String home = Matcher.quoteReplacement(System.getProperty("user.home"));
        return base.resolve(PropertyValues.unquoted(path).replaceFirst("^~(?=/)", home))
                .toAbsolutePath()
                .toString();
    }

    private String defaultOf(PropertyDescriptor parameter) {
        return Objects.toString(flow.defaultOf(parameter), "");
    }
}

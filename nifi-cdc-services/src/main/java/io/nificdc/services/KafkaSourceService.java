package io.nificdc.services;

import static io.nificdc.services.api.PropertyChecks.property;

import io.nificdc.api.topic.Broker;
import io.nificdc.connectors.kafka.ClientSettings;
import io.nificdc.connectors.kafka.ClientSettingsBuilder;
import io.nificdc.connectors.kafka.KafkaBroker;
import io.nificdc.connectors.kafka.RecordFormats;
import io.nificdc.connectors.kafka.SaslLogins;
import io.nificdc.connectors.kafka.SchemaRegistry;
import io.nificdc.services.api.BrokerService;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.jspecify.annotations.Nullable;

@Tags({"cdc", "kafka", "source", "avro", "protobuf"})
@CapabilityDescription("""
        Connects to a Kafka cluster and any schema registry, and says how records are encoded. The client is included. \
        Verify on Load Kafka Topics checks the login and the topics.""")
public class KafkaSourceService extends AbstractControllerService implements BrokerService {
    private static final String FORMATS = "JSON, Avro, Protobuf, String or Bytes";

    public static final PropertyDescriptor SERVERS = property(
                    "Kafka Bootstrap Servers",
                    "Some brokers of the cluster, such as broker1:9092, broker2:9092.",
                    ClientSettings::parseServers)
            .required(true)
            .build();
    public static final PropertyDescriptor PROTOCOL = property(
                    "Kafka Security Protocol",
                    "Automatic uses verified TLS unless all brokers are on loopback, and SASL if there is a login. SSL and SASL_SSL always use TLS. PLAINTEXT and SASL_PLAINTEXT turn it off.",
                    KafkaSourceService::protocol)
            .defaultValue("Automatic")
            .required(true)
            .build();
    public static final PropertyDescriptor MECHANISM = property(
                    "Kafka SASL Mechanism",
                    "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512. OAUTHBEARER is set through the client properties. MSK IAM is not supported.",
                    KafkaSourceService::mechanism)
            .defaultValue("PLAIN")
            .required(true)
            .build();
    public static final PropertyDescriptor USERNAME = PropertyChecks.text(
                    "Kafka SASL Username", "The login, or an API key. It needs Read on the topics and the group.")
            .build();
    public static final PropertyDescriptor PASSWORD = PropertyChecks.text(
                    "Kafka SASL Password", "The password of Kafka SASL Username.")
            .sensitive(true)
            .build();
    public static final PropertyDescriptor CA_FILE = PropertyChecks.text(
                    "Kafka CA File",
                    "A PEM file, on every node, with the CA that has signed the brokers' certificates. By default, the JVM's CAs are trusted.")
            .build();
    public static final PropertyDescriptor KEY_STORE = PropertyChecks.text(
                    "Kafka Key Store File", "A PKCS12 file, on every node, with a client certificate.")
            .build();
    public static final PropertyDescriptor KEY_STORE_PASSWORD = PropertyChecks.text(
                    "Kafka Key Store Password", "The password of Kafka Key Store File.")
            .sensitive(true)
            .build();
    public static final PropertyDescriptor CLIENT_PROPERTIES = PropertyChecks.text(
                    "Kafka Client Properties", "Any other properties of the Kafka clients, as lines of name=value.")
            .build();
    public static final PropertyDescriptor SECRET_PROPERTIES = PropertyChecks.text(
                    "Kafka Secret Client Properties", "Client properties that hold secrets, such as sasl.jaas.config.")
            .sensitive(true)
            .build();
    public static final PropertyDescriptor VALUE_FORMAT = property(
                    "Kafka Value Format",
                    FORMATS
                            + ". Avro and Protobuf need Schema Registry URL. For any other, set Record Reader on Load Kafka Topics.",
                    KafkaSourceService::format)
            .defaultValue("JSON")
            .required(true)
            .build();
    public static final PropertyDescriptor KEY_FORMAT = property(
                    "Kafka Key Format", FORMATS + ".", KafkaSourceService::format)
            .defaultValue("String")
            .required(true)
            .build();
    public static final PropertyDescriptor REGISTRY_URL = property(
                    "Schema Registry URL",
                    "A Confluent-compatible schema registry, such as https://registry:8081. With a login, http:// is only for loopback.",
                    url -> registry(url, "", "", ""))
            .build();
    public static final PropertyDescriptor REGISTRY_USERNAME = PropertyChecks.text(
                    "Schema Registry Username", "For basic authentication at the registry.")
            .build();
    public static final PropertyDescriptor REGISTRY_PASSWORD = PropertyChecks.text(
                    "Schema Registry Password", "The password of Schema Registry Username.")
            .sensitive(true)
            .build();
    public static final PropertyDescriptor REGISTRY_CA_FILE = PropertyChecks.text(
                    "Schema Registry CA File",
                    "A PEM file, on every node, with the CA that has signed the registry's certificate. By default, the JVM's CAs are trusted.")
            .build();
    public static final PropertyDescriptor TRANSFORMS = PropertyChecks.text(
                    "Kafka Transforms",
                    "Single message transforms, as the lines transforms=... and predicates=... of a Kafka Connect configuration. Those that come with Kafka are included, except the routers. Data that they have once kept out of the destination stays out until a line such as released=card names it.")
            .build();

    private volatile Broker broker;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(
                SERVERS,
                PROTOCOL,
                MECHANISM,
                USERNAME,
                PASSWORD,
                CA_FILE,
                KEY_STORE,
                KEY_STORE_PASSWORD,
                CLIENT_PROPERTIES,
                SECRET_PROPERTIES,
                VALUE_FORMAT,
                KEY_FORMAT,
                REGISTRY_URL,
                REGISTRY_USERNAME,
                REGISTRY_PASSWORD,
                REGISTRY_CA_FILE,
                TRANSFORMS);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return PropertyChecks.validateTogether(
                "The Kafka settings",
                context,
                () -> create(PropertyValues.of(context)).close());
    }

    /**
     * Creates the broker without connecting.
     *
     * @throws IllegalArgumentException with a message for the user, if the values cannot work
     */
    public static Broker create(Function<PropertyDescriptor, @Nullable String> values) {
        Function<PropertyDescriptor, String> text = PropertyValues.orDefaults(values);
        return new KafkaBroker(
                new ClientSettingsBuilder(text.apply(SERVERS))
                        .login(mechanism(text.apply(MECHANISM)), text.apply(USERNAME), text.apply(PASSWORD))
                        .tls(
                                PropertyValues.unquoted(text.apply(CA_FILE)),
                                PropertyValues.unquoted(text.apply(KEY_STORE)),
                                text.apply(KEY_STORE_PASSWORD))
                        .with(text.apply(CLIENT_PROPERTIES), text.apply(SECRET_PROPERTIES))
                        .build(protocol(text.apply(PROTOCOL))),
                new RecordFormats(
                        format(text.apply(KEY_FORMAT)),
                        format(text.apply(VALUE_FORMAT)),
                        registry(
                                text.apply(REGISTRY_URL),
                                text.apply(REGISTRY_USERNAME),
                                text.apply(REGISTRY_PASSWORD),
                                text.apply(REGISTRY_CA_FILE)),
                        text.apply(TRANSFORMS)));
    }

    private static @Nullable SchemaRegistry registry(String url, String user, String password, String caFile) {
        return url.isBlank()
                ? null
                : new SchemaRegistry(PropertyValues.unquoted(url), user, password, PropertyValues.unquoted(caFile));
    }

    private static ClientSettings.Protocol protocol(String typed) {
        return PropertyValues.option(
                ClientSettings.Protocol.class, typed, "Automatic, PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL");
    }

    private static ClientSettings.Mechanism mechanism(String typed) {
        SaslLogins.refuseMskIam(typed);
        return PropertyValues.option(
                ClientSettings.Mechanism.class,
                typed,
                "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512. For OAUTHBEARER, leave it and set sasl.mechanism in Kafka Client Properties");
    }

    private static RecordFormats.Kind format(String typed) {
        return PropertyValues.option(RecordFormats.Kind.class, typed, FORMATS);
    }

    @OnEnabled
    public void onEnabled(ConfigurationContext context) {
        broker = create(PropertyValues.of(context));
    }

    @OnDisabled
    public void onDisabled() {
        if (broker != null) {
            broker.close();
        }
    }

    @Override
    public Broker broker() {
        return broker;
    }
}

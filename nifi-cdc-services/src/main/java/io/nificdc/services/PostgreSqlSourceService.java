package io.nificdc.services;

import io.nificdc.api.source.Source;
import io.nificdc.connectors.postgresql.PostgresSource;
import io.nificdc.connectors.postgresql.server.PostgresLogin;
import io.nificdc.connectors.postgresql.server.Slots;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import java.net.URL;
import java.util.List;
import java.util.function.Function;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.processor.util.StandardValidators;

@Tags({"cdc", "postgresql", "postgres", "source", "wal"})
@CapabilityDescription("""
    Connects to a PostgreSQL database, for snapshots and for logical replication. The driver is included. Verify checks \
    the login, its rights, wal_level and the publication, and names the statement that fixes each problem.""")
public class PostgreSqlSourceService extends AbstractSourceService {
    public static final PropertyDescriptor URL = new PropertyDescriptor.Builder()
            .name("PostgreSQL Connection URL")
            .description("""
    For example jdbc:postgresql://db.example.com:5432/shop. TLS is on and verified by default: add \
    ?sslrootcert=/path/ca.pem for your own CA, ?sslmode=require to encrypt without verifying, or ?sslmode=disable \
    for no TLS. For a client certificate, add sslkey=/path/client.p12.""")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(url -> new PostgresLogin(PropertyValues.unquoted(url), "", "", "")))
            .build();

    public static final PropertyDescriptor USERNAME = new PropertyDescriptor.Builder()
            .name("PostgreSQL Username")
            .description("A role with LOGIN, REPLICATION and SELECT on the tables.")
            .required(true)
            .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
            .build();

    public static final PropertyDescriptor PASSWORD = new PropertyDescriptor.Builder()
            .name("PostgreSQL Password")
            .description("The password of PostgreSQL Username.")
            .sensitive(true)
            .addValidator(Validator.VALID)
            .build();

    public static final PropertyDescriptor KEY_PASSWORD = new PropertyDescriptor.Builder()
            .name("PostgreSQL Key Password")
            .description("For a client certificate: the password of the file that sslkey names in the URL.")
            .sensitive(true)
            .addValidator(Validator.VALID)
            .build();

    public static final PropertyDescriptor PUBLICATION = new PropertyDescriptor.Builder()
            .name("Publication Name")
            .description(
                    "A publication of every kind of change to the tables. Letter case counts. The connector never changes it.")
            .required(true)
            .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
            .build();

    public static final PropertyDescriptor SLOT = new PropertyDescriptor.Builder()
            .name("Replication Slot Name")
            .description(
                    "A pgoutput slot for this connector alone, which is created if it is missing. If this is blank, the connector names it. The slot outlives the connector: drop it when you remove the connector.")
            .addValidator(PropertyChecks.parsedBy(name -> Slots.parseName(PropertyValues.unquoted(name))))
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(URL, USERNAME, PASSWORD, KEY_PASSWORD, PUBLICATION, SLOT);
    }

    @Override
    public Source create(Function<PropertyDescriptor, String> values) {
        return new PostgresSource(
                new PostgresLogin(
                        PropertyValues.unquoted(values.apply(URL)),
                        values.apply(USERNAME),
                        values.apply(PASSWORD),
                        values.apply(KEY_PASSWORD)),
                PropertyValues.unquoted(values.apply(PUBLICATION)),
                PropertyValues.unquoted(values.apply(SLOT)));
    }
}

package io.nificdc.services;

import io.nificdc.api.source.Source;
import io.nificdc.connectors.mysql.MySqlSource;
import io.nificdc.connectors.mysql.server.MySqlLogin;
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

@Tags({"cdc", "mysql", "source", "binlog"})
@CapabilityDescription("""
        Connects to a MySQL server, for snapshots and for its binary log. The driver is included. Verify checks the \
        login, its rights and the server's settings, and names the statement that fixes each problem.""")
public class MySqlSourceService extends AbstractSourceService {
    public static final PropertyDescriptor URL = new PropertyDescriptor.Builder()
            .name("MySQL Connection URL")
            .description("""
                    For example jdbc:mysql://db.example.com:3306 (or jdbc:mariadb://). TLS is on and verified by default: add \
                    ?serverSslCert=/path/ca.pem for your own CA, ?sslMode=trust to encrypt without verifying, or \
                    ?sslMode=disable&allowPublicKeyRetrieval=true for no TLS. For a client certificate, add keyStore=/path/client.p12.""")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(url -> new MySqlLogin(PropertyValues.unquoted(url), "", "")))
            .build();

    public static final PropertyDescriptor USERNAME = new PropertyDescriptor.Builder()
            .name("MySQL Username")
            .description("A user with SELECT on the tables, REPLICATION SLAVE and REPLICATION CLIENT.")
            .required(true)
            .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
            .build();

    public static final PropertyDescriptor PASSWORD = new PropertyDescriptor.Builder()
            .name("MySQL Password")
            .description("The password of MySQL Username.")
            .sensitive(true)
            .addValidator(Validator.VALID)
            .build();

    public static final PropertyDescriptor KEY_STORE_PASSWORD = new PropertyDescriptor.Builder()
            .name("MySQL Key Store Password")
            .description("For a client certificate: the password of the file that keyStore names in the URL.")
            .sensitive(true)
            .addValidator(Validator.VALID)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(URL, USERNAME, PASSWORD, KEY_STORE_PASSWORD);
    }

    @Override
    public Source create(Function<PropertyDescriptor, String> values) {
        return new MySqlSource(new MySqlLogin(
                PropertyValues.unquoted(values.apply(URL)),
                values.apply(USERNAME),
                values.apply(PASSWORD),
                values.apply(KEY_STORE_PASSWORD)));
    }
}

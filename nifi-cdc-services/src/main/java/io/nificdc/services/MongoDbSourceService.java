package io.nificdc.services;

import io.nificdc.api.source.Source;
import io.nificdc.connectors.mongodb.MongoDbSource;
import io.nificdc.connectors.mongodb.server.AuthMechanism;
import io.nificdc.connectors.mongodb.server.ConnectionUri;
import io.nificdc.connectors.mongodb.server.MongoLogin;
import io.nificdc.services.api.PropertyChecks;
import java.net.URI;
import java.util.List;
import java.util.function.Function;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;

@Tags({"cdc", "mongodb", "source", "change stream"})
@CapabilityDescription("""
    Connects to a MongoDB replica set or sharded cluster, for snapshots and for its change stream. The driver is \
    included. Verify checks the deployment, the login's privileges and the length of the oplog.""")
public class MongoDbSourceService extends AbstractSourceService {
    public static final PropertyDescriptor URI = new PropertyDescriptor.Builder()
            .name("MongoDB Connection URI")
            .description("""
                For example mongodb://db1:27017,db2:27017/?replicaSet=rs0 or mongodb+srv://cluster.example.com, without a login. \
                TLS is on and verified unless all hosts are loopback: add tlsCAFile=/path/ca.pem for your own CA, or tls=false for no TLS. \
                Add readPreference=secondaryPreferred to spare the primary.""")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(ConnectionUri::new))
            .build();

    public static final PropertyDescriptor USERNAME = PropertyChecks.text(
                    "MongoDB Username",
                    "A user with the role read on the one database that is replicated, or readAnyDatabase for several. Empty if the server needs no login.")
            .build();

    public static final PropertyDescriptor PASSWORD = PropertyChecks.text(
                    "MongoDB Password", "The password of MongoDB Username.")
            .sensitive(true)
            .build();

    public static final PropertyDescriptor AUTHENTICATION_SOURCE = PropertyChecks.text(
                    "MongoDB Authentication Source",
                    "The database that the user was created in. By default the one that the URI names, or else admin.")
            .build();

    public static final PropertyDescriptor AUTHENTICATION_MECHANISM = PropertyChecks.text(
                    "MongoDB Authentication Mechanism",
                    "Automatic, None, SCRAM-SHA-256, SCRAM-SHA-1, MONGODB-X509 or PLAIN. Automatic logs in with SCRAM if there is a user name.")
            .defaultValue("Automatic")
            .addValidator(PropertyChecks.parsedBy(AuthMechanism::parse))
            .build();

    public static final PropertyDescriptor KEY_FILE_PASSWORD = PropertyChecks.text(
                    "MongoDB Key File Password",
                    "For a client certificate: the password of the key in the file that tlsCertificateKeyFile names in the URI.")
            .sensitive(true)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(URI, USERNAME, PASSWORD, AUTHENTICATION_SOURCE, AUTHENTICATION_MECHANISM, KEY_FILE_PASSWORD);
    }

    @Override
    public Source create(Function<PropertyDescriptor, String> values) {
        return new MongoDbSource(new MongoLogin(
                values.apply(URI),
                values.apply(USERNAME),
                values.apply(PASSWORD),
                values.apply(AUTHENTICATION_SOURCE),
                values.apply(AUTHENTICATION_MECHANISM),
                values.apply(KEY_FILE_PASSWORD)));
    }
}

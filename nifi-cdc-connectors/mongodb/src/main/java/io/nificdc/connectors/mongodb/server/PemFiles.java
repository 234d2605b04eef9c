package io.nificdc.connectors.mongodb.server;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.connectors.tls.Pem;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;

/**
 * Builds an SSLContext from the PEM files that a URI names. MongoDB's own tools read these options, but its Java
 * driver does not.
 */
final class PemFiles {
    private static final char[] NO_PASSWORD = {};

    private PemFiles() {}

    static SSLContext context(ConnectionUri uri, String keyPassword) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    uri.keyFile().isPresent() ? keys(uri.keyFile().get(), keyPassword) : null,
                    uri.caFile().isPresent() ? Pem.read(uri.caFile().get()).trust() : null,
                    null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new UnavailableException(
                    "A file that MongoDB Connection URI names for TLS cannot be used. It must be in PEM form, and NiFi's user must be able to read it on every node: "
                            + e,
                    e);
        }
    }

    private static KeyManager[] keys(Path file, String password) throws IOException, GeneralSecurityException {
        Pem pem = Pem.read(file);
        Object key = pem.blocks().stream()
                .filter(block -> !(block instanceof X509CertificateHolder))
                .reduce((earlier, last) -> last)
                .orElseThrow(() -> new IOException(file + " must hold the private key too"));
        KeyStore store = Pem.emptyStore();
        store.setKeyEntry(
                "client",
                new JcaPEMKeyConverter().getPrivateKey(decrypt(key, password.toCharArray())),
                NO_PASSWORD,
                pem.certificates().toArray(Certificate[]::new));
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, NO_PASSWORD);
        return factory.getKeyManagers();
    }

    private static PrivateKeyInfo decrypt(Object key, char[] password) {
        try {
            return switch (key) {
                case PrivateKeyInfo plain -> plain;
                case PEMKeyPair pair -> pair.getPrivateKeyInfo();
                case PKCS8EncryptedPrivateKeyInfo encrypted ->
                    encrypted.decryptPrivateKeyInfo(new JceOpenSSLPKCS8DecryptorProviderBuilder()
                            .setProvider(new BouncyCastleProvider())
                            .build(password));
                default ->
                    throw new UnavailableException(
                            "The key in tlsCertificateKeyFile is not in PKCS8 form. Convert it with openssl pkcs8 -topk8");
            };
        } catch (PKCSException | OperatorCreationException e) {
            throw new UnavailableException(
                    "MongoDB Key File Password does not open the key in tlsCertificateKeyFile", e);
        }
    }
}

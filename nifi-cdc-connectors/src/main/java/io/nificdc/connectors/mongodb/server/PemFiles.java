package io.nificdc.connectors.mongodb.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.nificdc.core.model.UnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;

/** Reads the files that a URI names for TLS, as MongoDB's own tools do and its Java driver does not. */
final class PemFiles {
    private static final char[] NO_PASSWORD = {};

    private PemFiles() {}

    static SSLContext context(ConnectionUri uri, String keyPassword) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    uri.keyFile().isPresent() ? keys(uri.keyFile().get(), keyPassword) : null,
                    uri.caFile().isPresent() ? trust(uri.caFile().get()) : null,
                    null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new UnavailableException(
                    "A file that MongoDB Connection URI names for TLS cannot be used. It must be in PEM form, and NiFi's user must be able to read it on every node: "
                            + e,
                    e);
        }
    }

    private static TrustManager[] trust(Path file) throws IOException, GeneralSecurityException {
        KeyStore store = emptyStore();
        for (Certificate certificate : certificates(file, read(file))) {
            store.setCertificateEntry("ca" + store.size(), certificate);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }

    private static KeyManager[] keys(Path file, String password) throws IOException, GeneralSecurityException {
        List<Object> blocks = read(file);
        Object key = blocks.stream()
                .filter(block -> !(block instanceof X509CertificateHolder))
                .reduce((earlier, last) -> last)
                .orElseThrow(() -> new IOException(file + " must hold the private key too"));
        KeyStore store = emptyStore();
        store.setKeyEntry(
                "client",
                new JcaPEMKeyConverter().getPrivateKey(opened(key, password.toCharArray())),
                NO_PASSWORD,
                certificates(file, blocks).toArray(Certificate[]::new));
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, NO_PASSWORD);
        return factory.getKeyManagers();
    }

    private static PrivateKeyInfo opened(Object key, char[] password) {
        try {
            return switch (key) {
                case PrivateKeyInfo plain -> plain;
                case PEMKeyPair pair -> pair.getPrivateKeyInfo();
                case PKCS8EncryptedPrivateKeyInfo locked ->
                    locked.decryptPrivateKeyInfo(new JceOpenSSLPKCS8DecryptorProviderBuilder()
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

    private static List<Certificate> certificates(Path file, List<Object> blocks)
            throws IOException, GeneralSecurityException {
        List<Certificate> certificates = new ArrayList<>();
        for (Object block : blocks) {
            if (block instanceof X509CertificateHolder certificate) {
                certificates.add(new JcaX509CertificateConverter().getCertificate(certificate));
            }
        }
        if (certificates.isEmpty()) {
            throw new IOException(file + " holds no certificate");
        }
        return certificates;
    }

    private static List<Object> read(Path file) throws IOException {
        List<Object> blocks = new ArrayList<>();
        try (PEMParser parser = new PEMParser(Files.newBufferedReader(file, ISO_8859_1))) {
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                blocks.add(block);
            }
        }
        return blocks;
    }

    private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        return store;
    }
}

package io.nificdc.connectors.snowflake.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.interfaces.RSAPrivateCrtKey;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;

/** Reads an RSA private key in any of the forms that OpenSSL writes, however it was pasted. */
public final class PrivateKeys {
    private static final int MAX_BYTES = 64 * 1024;
    private static final int PKCS1_FIELDS = 9;
    private static final Pattern BLOCK = Pattern.compile("(?s).*?BEGIN[A-Z\\s]*?PRIVATE\\s+KEY(.*?)-+\\s*END\\s.*");
    private static final String MAKE_ONE = "openssl genrsa 2048 | openssl pkcs8 -topk8 -nocrypt -out rsa_key.p8";

    private PrivateKeys() {}

    public static RSAPrivateCrtKey read(Path file, String password) {
        try (InputStream in = Files.newInputStream(file)) {
            return parse(new String(in.readNBytes(MAX_BYTES + 1), ISO_8859_1), password);
        } catch (IOException e) {
            // Neither the path nor the cause is shown: the key itself may have been pasted in its place.
            throw new IllegalArgumentException(
                    "the key file cannot be read. Give the path of a file that NiFi's user may read, on every node");
        }
    }

    /** Throws {@link IllegalArgumentException}, with a message for the user that holds nothing of the key. */
    public static RSAPrivateCrtKey parse(String pasted, String password) {
        if (pasted.length() > MAX_BYTES) {
            throw new IllegalArgumentException("it is over 64 KB, which no key is");
        }
        String text = pasted.replaceAll("\\\\+[nr]", "\n");
        if (text.contains("Proc-Type") || text.contains("OPENSSH")) {
            throw new IllegalArgumentException(
                    "the key is not in PKCS8 form. Convert it with openssl pkcs8 -topk8, or make one: " + MAKE_ONE);
        }
        Matcher block = BLOCK.matcher(text);
        ASN1Sequence fields = decode(block.matches() ? block.group(1) : text);
        try {
            if (new JcaPEMKeyConverter().getPrivateKey(unwrap(fields, password)) instanceof RSAPrivateCrtKey key) {
                return key;
            }
        } catch (IOException | IllegalStateException e) {
            throw notAKey();
        }
        throw new IllegalArgumentException("it is not an RSA key. Make one: " + MAKE_ONE);
    }

    private static ASN1Sequence decode(String text) {
        try {
            ASN1Sequence fields =
                    ASN1Sequence.getInstance(Base64.getMimeDecoder().decode(text.replaceAll("-----[A-Z ]+-----", "")));
            if (fields.size() > 1) {
                return fields;
            }
        } catch (RuntimeException e) {
            // Bouncy Castle throws various exceptions for bytes that are incomplete or are not a key.
            throw notAKey();
        }
        throw notAKey();
    }

    private static PrivateKeyInfo unwrap(ASN1Sequence fields, String password) throws IOException {
        if (fields.size() == PKCS1_FIELDS) {
            return new PrivateKeyInfo(
                    new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE), fields);
        }
        if (fields.getObjectAt(0) instanceof ASN1Integer) {
            return PrivateKeyInfo.getInstance(fields);
        }
        if (!(fields.getObjectAt(1) instanceof ASN1OctetString)) {
            throw new IllegalArgumentException(
                    "it is a public key or a certificate. Give the private key, which is often called rsa_key.p8");
        }
        if (password.isEmpty()) {
            throw new IllegalArgumentException("the key is encrypted. Set Snowflake Private Key Password");
        }
        try {
            return new PKCS8EncryptedPrivateKeyInfo(fields.getEncoded())
                    .decryptPrivateKeyInfo(new JceOpenSSLPKCS8DecryptorProviderBuilder()
                            .setProvider(new BouncyCastleProvider())
                            .build(password.toCharArray()));
        } catch (PKCSException | OperatorCreationException e) {
            throw new IllegalArgumentException("Snowflake Private Key Password does not open the key", e);
        }
    }

    private static IllegalArgumentException notAKey() {
        return new IllegalArgumentException(
                "it is not a whole private key. Give all of rsa_key.p8, from -----BEGIN to the last -----");
    }
}

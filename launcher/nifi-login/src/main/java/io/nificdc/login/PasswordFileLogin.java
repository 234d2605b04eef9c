package io.nificdc.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import org.apache.nifi.authentication.AuthenticationResponse;
import org.apache.nifi.authentication.LoginCredentials;
import org.apache.nifi.authentication.LoginIdentityProvider;
import org.apache.nifi.authentication.LoginIdentityProviderConfigurationContext;
import org.apache.nifi.authentication.LoginIdentityProviderInitializationContext;
import org.apache.nifi.authentication.exception.IdentityAccessException;
import org.apache.nifi.authentication.exception.InvalidLoginCredentialsException;

/**
 * Lets one user log in to the canvas, with the password in a file. The file is read at each login, so it may be
 * edited.
 */
public final class PasswordFileLogin implements LoginIdentityProvider {
    private static final Duration SESSION = Duration.ofHours(8);

    private String user = "";
    private Path passwordFile = Path.of("");

    @Override
    public void initialize(LoginIdentityProviderInitializationContext context) {}

    @Override
    public void onConfigured(LoginIdentityProviderConfigurationContext context) {
        user = context.getProperty("User");
        passwordFile = Path.of(context.getProperty("Password File"));
    }

    /** Spaces around the name and the password do not count, since both are usually pasted. */
    @Override
    public AuthenticationResponse authenticate(LoginCredentials credentials) {
        byte[] expected = password().getBytes(UTF_8);
        byte[] typed = credentials.getPassword().strip().getBytes(UTF_8);
        if (expected.length == 0
                || !MessageDigest.isEqual(typed, expected)
                || !user.equalsIgnoreCase(credentials.getUsername().strip())) {
            throw new InvalidLoginCredentialsException("The user or the password is wrong");
        }
        return new AuthenticationResponse(
                user, user, SESSION.toMillis(), getClass().getSimpleName());
    }

    private String password() {
        try {
            return Files.readString(passwordFile).strip();
        } catch (IOException e) {
            throw new IdentityAccessException(
                    passwordFile + " cannot be read. Delete it and restart ./cdc run, which makes a new one", e);
        }
    }

    @Override
    public void preDestruction() {}
}

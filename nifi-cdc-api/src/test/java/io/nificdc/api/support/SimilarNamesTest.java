package io.nificdc.api.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimilarNamesTest {
    private static final List<String> NAMES = List.of("id", "ssn", "emails", "email", "card_number", "contraseña");

    @ParameterizedTest
    @CsvSource({
        "emial, email",
        "E-Mail, email",
        "snn, ssn",
        "cardNumber, card_number",
        "crad_numbr, card_number",
        "contrase??a, contraseña",
        "ip,",
        "phone,"
    })
    void theNearestNameIsFoundOnlyWithinASlipOrTwo(String typed, String meant) {
        assertThat(SimilarNames.nearest(typed, NAMES).orElse(null)).isEqualTo(meant);
    }
}

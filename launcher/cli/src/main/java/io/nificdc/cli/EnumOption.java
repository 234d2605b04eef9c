package io.nificdc.cli;

import io.nificdc.services.api.PropertyValues;

/** Parses the value of an option as leniently as the flow's parameters are parsed. */
final class EnumOption {
    private EnumOption() {}

    static <T extends Enum<T>> T parse(String option, Class<T> type, String typed, String choices) {
        try {
            return PropertyValues.option(type, typed, choices);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(option + " cannot be '" + typed + "': " + e.getMessage(), e);
        }
    }
}

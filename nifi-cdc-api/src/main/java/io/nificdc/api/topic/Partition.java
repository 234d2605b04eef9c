package io.nificdc.api.topic;

public record Partition(String topic, int number) {
    @Override
    public String toString() {
        return topic + "/" + number;
    }
}

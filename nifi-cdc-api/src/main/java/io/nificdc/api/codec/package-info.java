/**
 * Explicit JSON codecs for everything that is stored in the state or in a destination's control tables. Stored field
 * names are spelled out here, so that renaming a Java member cannot change a stored format. Start with
 * {@link io.nificdc.api.codec.JsonCodec}; {@link io.nificdc.api.codec.ModelCodecs} has the codecs of the value model.
 */
package io.nificdc.api.codec;

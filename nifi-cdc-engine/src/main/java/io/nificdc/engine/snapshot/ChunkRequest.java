package io.nificdc.engine.snapshot;

import io.nificdc.api.model.Generation;

/** Asks for one chunk to be scanned. The key range stays in the state, so a request holds no user data. */
public record ChunkRequest(Generation generation, int index) {}

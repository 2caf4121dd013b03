package dev.divvy.peers;

import dev.divvy.Divvy;

class EmbeddedContractTest extends EngineContract {
  @Override
  Divvy open() {
    return Divvy.builder().checkSerializable(true).build();
  }
}

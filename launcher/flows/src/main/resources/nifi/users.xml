<tenants>
  <groups/>
  <users>
    <user identifier="cdc" identity="cdc"/>
    <user identifier="prometheus" identity="prometheus"/>
  </users>
</tenants>

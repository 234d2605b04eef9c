<!-- The rights to the canvas itself name the id of its top group, so NiFiLogin adds them once NiFi runs. -->
<authorizations>
  <policies>
    <policy identifier="read-flow" resource="/flow" action="R"><user identifier="cdc"/><user identifier="prometheus"/></policy>
    <policy identifier="read-controller" resource="/controller" action="R"><user identifier="cdc"/></policy>
    <policy identifier="write-controller" resource="/controller" action="W"><user identifier="cdc"/></policy>
    <policy identifier="read-parameter-contexts" resource="/parameter-contexts" action="R"><user identifier="cdc"/></policy>
    <policy identifier="write-parameter-contexts" resource="/parameter-contexts" action="W"><user identifier="cdc"/></policy>
    <policy identifier="read-counters" resource="/counters" action="R"><user identifier="cdc"/></policy>
    <policy identifier="write-counters" resource="/counters" action="W"><user identifier="cdc"/></policy>
    <policy identifier="read-policies" resource="/policies" action="R"><user identifier="cdc"/></policy>
    <policy identifier="write-policies" resource="/policies" action="W"><user identifier="cdc"/></policy>
    <policy identifier="read-tenants" resource="/tenants" action="R"><user identifier="cdc"/></policy>
    <policy identifier="read-provenance" resource="/provenance" action="R"><user identifier="cdc"/></policy>
    <policy identifier="read-system" resource="/system" action="R"><user identifier="cdc"/></policy>
    <policy identifier="write-restricted-components" resource="/restricted-components" action="W"><user identifier="cdc"/></policy>
  </policies>
</authorizations>

<loginIdentityProviders>
  <provider>
    <identifier>password-file</identifier>
    <class>io.nificdc.login.PasswordFileLogin</class>
    <property name="User">cdc</property>
    <property name="Password File">login/password</property>
  </provider>
</loginIdentityProviders>

/**
 * Two additions to the lib folder of the NiFi that {@code ./cdc} starts, which keep other local users out: a login
 * with a password file, and a replacement for NiFi's management server that opens no port. Neither is in the NAR.
 */
package io.nificdc.login;

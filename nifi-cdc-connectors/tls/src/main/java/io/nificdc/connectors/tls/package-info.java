/**
 * TLS helpers that several connectors share. {@code Pem} reads certificates and keys, and {@code Loopback} recognises
 * the hosts that need no TLS.
 */
package io.nificdc.connectors.tls;

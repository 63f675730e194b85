#include "http/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <new>
#include <system_error>

#include "base/error.h"
#include "http/socket.h"

namespace hermod::http {
namespace {

/// The first cause in this thread's queue of OpenSSL's errors, which it empties.
std::string take_failure() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) {
    return std::generic_category().message(ERR_GET_REASON(code));
  }
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "an unknown failure";
}

template <typename T>
T* allocated(T* object) {
  if (object == nullptr) {
    throw std::bad_alloc();
  }
  return object;
}

}  // namespace

TlsContext::TlsContext(ssl_ctx_st* context) : context_(allocated(context), SSL_CTX_free) {
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
}

TlsContext TlsContext::of_server(const std::string& certificate_chain, const std::string& key) {
  TlsContext made(SSL_CTX_new(TLS_server_method()));
  SSL_CTX* context = made.context_.get();
  // A server cannot stop to ask for a passphrase.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context, certificate_chain.c_str()) != 1) {
    fail(ErrorCode::kBadRequest, "tls_certificate: cannot read a PEM certificate from {}: {}",
         certificate_chain, take_failure());
  }
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    fail(ErrorCode::kBadRequest,
         "tls_key: cannot read the certificate's key, as PEM with no passphrase, from {}: {}", key,
         take_failure());
  }
  return made;
}

TlsContext TlsContext::of_client() {
  TlsContext made(SSL_CTX_new(TLS_client_method()));
  SSL_CTX_set_default_verify_paths(made.context_.get());
  SSL_CTX_set_verify(made.context_.get(), SSL_VERIFY_PEER, nullptr);
  return made;
}

TlsSession::TlsSession(const TlsContext& context)
    : session_(allocated(SSL_new(context.context_.get())), SSL_free) {
  SSL_set0_rbio(session_.get(), allocated(BIO_new(BIO_s_mem())));
  SSL_set0_wbio(session_.get(), allocated(BIO_new(BIO_s_mem())));
}

std::unique_ptr<TlsSession> TlsSession::of_server(const TlsContext& context) {
  std::unique_ptr<TlsSession> made(new TlsSession(context));
  SSL_set_accept_state(made->session_.get());
  return made;
}

std::unique_ptr<TlsSession> TlsSession::of_client(const TlsContext& context,
                                                  const std::string& host) {
  std::unique_ptr<TlsSession> made(new TlsSession(context));
  SSL* session = made->session_.get();
  SSL_set_connect_state(session);
  if (SSL_set1_host(session, host.c_str()) != 1 ||
      (!is_ip_number(host) && SSL_set_tlsext_host_name(session, host.c_str()) != 1)) {
    throw ConnectionLost("TLS: " + take_failure());
  }
  return made;
}

void TlsSession::feed(std::string_view from_peer) {
  std::size_t taken = 0;
  if (BIO_write_ex(SSL_get_rbio(session_.get()), from_peer.data(), from_peer.size(), &taken) != 1) {
    throw std::bad_alloc();
  }
}

std::string TlsSession::take_output() {
  BIO* output = SSL_get_wbio(session_.get());
  std::string bytes(BIO_ctrl_pending(output), '\0');
  std::size_t taken = 0;
  BIO_read_ex(output, bytes.data(), bytes.size(), &taken);
  return bytes;
}

void TlsSession::require_wants_input(int result) const {
  if (SSL_get_error(session_.get(), result) == SSL_ERROR_WANT_READ) {
    return;
  }
  if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST) {
    ERR_clear_error();
    throw NotTls("this port takes https://, not http://");
  }
  const std::string failure = take_failure();
  if (const long verdict = SSL_get_verify_result(session_.get()); verdict != X509_V_OK) {
    fail(ErrorCode::kForbidden,
         "the server's certificate is not trusted: {}; SSL_CERT_FILE can name the PEM file of its "
         "authority",
         X509_verify_cert_error_string(verdict));
  }
  throw ConnectionLost("TLS: " + failure);
}

bool TlsSession::is_established() {
  ERR_clear_error();
  const int result = SSL_do_handshake(session_.get());
  if (result != 1) {
    require_wants_input(result);
  }
  return result == 1;
}

std::optional<std::size_t> TlsSession::decrypt(std::span<char> into) {
  ERR_clear_error();
  std::size_t count = 0;
  const int result = SSL_read_ex(session_.get(), into.data(), into.size(), &count);
  if (result == 1 || SSL_get_error(session_.get(), result) == SSL_ERROR_ZERO_RETURN) {
    return count;
  }
  require_wants_input(result);
  return std::nullopt;
}

void TlsSession::encrypt(std::string_view bytes) {
  ERR_clear_error();
  std::size_t taken = 0;
  if (SSL_write_ex(session_.get(), bytes.data(), bytes.size(), &taken) != 1) {
    throw ConnectionLost("TLS: " + take_failure());
  }
}

void TlsSession::say_goodbye() {
  SSL_shutdown(session_.get());
  ERR_clear_error();
}

}  // namespace hermod::http

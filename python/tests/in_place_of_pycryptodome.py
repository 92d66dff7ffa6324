"""A pytest plugin that gives PyCryptodome's own tests our `AES` in place of theirs."""

import Crypto
import Crypto.Cipher._mode_ccm
import Crypto.Cipher.AES

from taes import cryptodome

# These reach into PyCryptodome's private parts, or change them.
PRIVATE = {
    "test_assoc_data_shrunk",
    "test_associated_data_limit",
    "test_c_ranges",
    "test_counter_wraps_around",
    "test_message_limit",
    "test_threads_all_cores",
}

Crypto.Cipher.AES.new = cryptodome.AES.new
Crypto.MessageTooLongError = cryptodome.MessageTooLongError
Crypto.Cipher._mode_ccm.CCMMessageTooLongError = cryptodome.MessageTooLongError


def pytest_collection_modifyitems(items):
    items[:] = [it for it in items if it.originalname not in PRIVATE]

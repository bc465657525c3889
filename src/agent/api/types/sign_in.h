// Auth methods, binding rules, and the answers that lead to a token.
#pragma once

#include "agent/api/types/acl.h"

namespace drover::api::types {

JSON_TYPE(AuthMethodStub, (std::string, Name), (std::string, Type), (bool, Default), (std::uint64_t, CreateIndex), (std::uint64_t, ModifyIndex));
JSON_SUBTYPE(AuthMethod, AuthMethodStub, (std::string, TokenLocality), (std::string, TokenNameFormat), (std::string, MaxTokenTTL), (Json, Config), (DateText, CreateTime), (DateText, ModifyTime));

JSON_TYPE(BindingRuleStub, (std::string, ID), (std::string, Description), (std::string, AuthMethod), (std::uint64_t, CreateIndex), (std::uint64_t, ModifyIndex));
JSON_SUBTYPE(BindingRule, BindingRuleStub, (std::string, Selector), (std::string, BindType), (std::string, BindName), (DateText, CreateTime), (DateText, ModifyTime));

JSON_TYPE(AuthUrl, (std::string, AuthURL));

JSON_TYPE(OneTimeSecret, (std::string, OneTimeSecretID), (std::string, AccessorID), (DateText, ExpiresAt), (std::uint64_t, CreateIndex), (std::uint64_t, ModifyIndex));
JSON_TYPE(OneTimeReceipt, (OneTimeSecret, OneTimeToken), (std::uint64_t, Index));
JSON_TYPE(ExchangedToken, (types::Token, Token), (std::uint64_t, Index));

}  // namespace drover::api::types

// A program that is a CUPTI client itself.
#include <cupti.h>
#include <gtest/gtest.h>

TEST(OwnCupti, Subscribes) {
  CUpti_SubscriberHandle handle = nullptr;
  const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
  EXPECT_EQ(cuptiSubscribe(&handle, ignore, nullptr), CUPTI_SUCCESS);
}

// The core of anymsg: pools, messages, and the binary, JSON, text and FlatBuffers formats.
#pragma once

#include <anymsg/binary.hpp>
#include <anymsg/descriptor_pool.hpp>
#include <anymsg/dynamic_message.hpp>
#include <anymsg/flatbuffer.hpp>
#include <anymsg/json.hpp>
#include <anymsg/pool_builder.hpp>
#include <anymsg/text.hpp>

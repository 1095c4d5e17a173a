// A list that allocates nothing while it is short, which keeps calls on a few vertices cheap.
#pragma once

#include <memory>

#include "../support.hpp"

namespace d3dvertex::detail {

template <class T, std::size_t inline_capacity>
class SmallVector {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    SmallVector() {}  // NOLINT: "= default" would let value initialisation zero the storage
    SmallVector(const SmallVector&) = delete;
    SmallVector& operator=(const SmallVector&) = delete;

    T& push_back(const T& item) {
        if (size_ == capacity_) grow();
        return *new (data_ + size_++) T(item);
    }
    template <class... Members>
    T& emplace_back(const Members&... members) {
        if (size_ == capacity_) grow();
        return *new (data_ + size_++) T{members...};
    }
    void pop_back() { --size_; }

    std::size_t size() const { return size_; }
    T* begin() const { return data_; }
    T* end() const { return data_ + size_; }
    T& back() const { return data_[size_ - 1]; }
    T& operator[](std::size_t i) const { return data_[i]; }

private:
    void grow() {
        std::unique_ptr<std::byte[]> larger(new std::byte[4 * capacity_ * sizeof(T)]);
        std::memcpy(larger.get(), data_, size_ * sizeof(T));
        heap_ = std::move(larger);
        data_ = reinterpret_cast<T*>(heap_.get());
        capacity_ *= 4;
    }

    alignas(T) std::byte storage_[inline_capacity * sizeof(T)];
    std::unique_ptr<std::byte[]> heap_;
    T* data_ = reinterpret_cast<T*>(storage_);
    std::size_t size_ = 0;
    std::size_t capacity_ = inline_capacity;
};

}  // namespace d3dvertex::detail

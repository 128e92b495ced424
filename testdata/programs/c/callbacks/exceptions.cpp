#include <stdexcept>
#include <string>

#include "host.h"

int throw_and_catch(int value) {
	std::string text(value, 'x');
	try {
		std::string destroyed_on_the_way = text + text + text + text;
		throw std::runtime_error(destroyed_on_the_way);
	} catch (const std::exception &error) {
		return std::string(error.what()).size();
	}
}
